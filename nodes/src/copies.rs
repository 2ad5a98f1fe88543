//! A reliable publisher's message reaches both a reliable and a best-effort subscription. This
//! pairs the two copies, so that a core sees one.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use safety_base::Mono;

/// A copy that is later than this, in seconds, counts as a message of its own.
const PATIENCE: f64 = 1.0;
/// Bounds the work per message under a flood.
const CAPACITY: usize = 256;
/// Holds a whole command, and the stamp and frame of anything larger.
const FINGERPRINTED_BYTES: usize = 256;

/// The subscription that a message came through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Reliable,
    BestEffort,
}

struct Unpaired {
    fingerprint: u64,
    lane: Lane,
    arrived: Mono,
    delivered: bool,
}

#[derive(Default)]
pub struct Copies {
    unpaired: VecDeque<Unpaired>,
}

impl Copies {
    /// Whether to deliver this message. A muted lane delivers nothing, and leaves that to the
    /// other. Each copy cancels only one message, since a command may repeat byte for byte.
    pub fn admit(&mut self, bytes: &[u8], lane: Lane, muted: bool, now: Mono) -> bool {
        self.unpaired.retain(|first| now - first.arrived <= PATIENCE);
        let mut hasher = DefaultHasher::new();
        (bytes.len(), &bytes[..bytes.len().min(FINGERPRINTED_BYTES)]).hash(&mut hasher);
        let fingerprint = hasher.finish();

        let pairs = |first: &Unpaired| first.fingerprint == fingerprint && first.lane != lane;
        let position = self.unpaired.iter().position(pairs);
        if let Some(first) = position.and_then(|at| self.unpaired.remove(at)) {
            return !first.delivered && !muted;
        }
        if self.unpaired.len() == CAPACITY {
            self.unpaired.pop_front();
        }
        self.unpaired.push_back(Unpaired { fingerprint, lane, arrived: now, delivered: !muted });
        !muted
    }
}

#[cfg(test)]
mod tests {
    use super::Lane::{BestEffort, Reliable};
    use super::*;

    fn delivered(arrivals: &[(&'static str, Lane)], muted: bool) -> String {
        let mut copies = Copies::default();
        let admitted = arrivals.iter().filter(|(text, lane)| {
            copies.admit(text.as_bytes(), *lane, muted && *lane == BestEffort, Mono(0))
        });
        admitted.map(|(text, _)| *text).collect()
    }

    #[test]
    fn a_message_is_delivered_once_whichever_copy_is_first() {
        let arrivals = [("a", Reliable), ("b", BestEffort), ("a", BestEffort), ("b", Reliable)];
        assert_eq!(delivered(&arrivals, false), "ab");
        assert_eq!(delivered(&arrivals, true), "ab");
    }

    #[test]
    fn a_repeated_command_is_delivered_as_often_as_it_was_sent() {
        let arrivals = [("a", Reliable), ("a", Reliable), ("a", BestEffort), ("a", BestEffort)];
        assert_eq!(delivered(&arrivals, false), "aa");
        assert_eq!(delivered(&[("a", BestEffort); 3], false), "aaa");
    }

    #[test]
    fn a_muted_lane_cannot_overtake_a_retransmission() {
        let arrivals = [("b", BestEffort), ("a", Reliable), ("b", Reliable)];
        assert_eq!(delivered(&arrivals, true), "ab");
    }

    #[test]
    fn a_lost_copy_cancels_nothing_later() {
        let mut copies = Copies::default();
        assert!(copies.admit(b"a", Reliable, false, Mono(0)));
        assert!(copies.admit(b"a", BestEffort, false, Mono(0) + 2.0 * PATIENCE));
    }
}
