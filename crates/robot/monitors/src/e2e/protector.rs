//! The `e2e_protect` node's logic.

use safety_base::{Core, Mono, Now, Outbox, Rejected};

use super::Outlet;

/// Seconds between the ticks by which it knows that it is running.
const PULSE: f64 = 0.02;
/// Seconds without one after which it has stood still.
const PAUSE: f64 = 2.0 * PULSE;

/// Sends each message on at once, protected. An output's number is its outlet's place.
#[derive(Debug)]
pub struct Protector {
    outlets: Vec<(usize, Outlet)>,
    ticked: Now,
}

impl Protector {
    /// Each outlet comes with the number of its input, which the links on one CAN bus share.
    pub fn new(outlets: Vec<(usize, Outlet)>, now: Now) -> Self {
        Self { outlets, ticked: now }
    }
}

impl Core for Protector {
    type Input = usize;
    type Output = usize;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<usize>,
    ) -> Result<(), Rejected> {
        // What piled up while this process stood still must not be dated as new.
        let stood_still = now.mono - self.ticked.mono > PAUSE;
        let sent = if stood_still { now.ros.min(self.ticked.ros + PAUSE) } else { now.ros };
        let mut outcome = Ok(());
        for (index, (its, outlet)) in self.outlets.iter_mut().enumerate() {
            match (*its == input).then(|| outlet.protect(bytes, sent)) {
                Some(Ok(Some(protected))) => out.publish(index, protected),
                Some(Err(rejected)) => outcome = Err(rejected),
                Some(Ok(None)) | None => {}
            }
        }
        outcome
    }

    fn handle_tick(&mut self, now: Now, _out: &mut dyn Outbox<usize>) {
        self.ticked = now;
    }

    fn deadline(&self) -> Mono {
        if self.outlets.is_empty() { Mono(i64::MAX) } else { self.ticked.mono + PULSE }
    }
}
