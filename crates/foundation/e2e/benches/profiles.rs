//! Times every profile beside the crate `autosar-e2e`. docs/performance.md has the method.

#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

#[path = "../tests/e2e/peer.rs"]
mod peer;

use std::hint::black_box;
use std::time::Instant;

use safety_e2e::{DataId, Layout, Link, Profile, Receiver, Sender, Status};

use crate::peer::{End, peer};

const ROUNDS: usize = 31;
/// How many bytes a side handles in one turn.
const TURN: usize = 1 << 17;

struct Ours(Sender, Receiver);

impl End for Ours {
    fn protect(&mut self, message: &mut [u8]) {
        self.0.protect(message).unwrap();
    }

    fn check(&mut self, message: &[u8]) -> bool {
        !matches!(self.1.check(Some(message)), Status::Error(_))
    }
}

fn main() {
    println!("profile    bytes  protect ns  theirs  speed    check ns  theirs  speed   GB/s");
    for profile in Profile::ALL {
        // Their profile 11 takes at most 30 bytes.
        let longest = if profile == Profile::P11 { 30 } else { profile.longest() };
        let mut lengths = [8, 64, 4096, 1 << 20].map(|length| longest.min(length)).to_vec();
        lengths.dedup();
        for length in lengths.into_iter().filter(|&length| length >= profile.header()) {
            let (ours, theirs) = compare(profile, length);
            print!("{:7} {length:8}", profile as u32);
            for (side, ours) in ours.into_iter().enumerate() {
                match theirs.map(|theirs| theirs[side]) {
                    Some(theirs) => print!(" {ours:11.1} {theirs:7.0} {:5.1}x", theirs / ours),
                    None => print!(" {ours:11.1} {:>7} {:>6}", "-", "-"),
                }
            }
            println!(" {:6.1}", length as f64 / ours[0].max(ours[1]));
        }
    }
}

/// Each side's median nanoseconds to protect and to check.
fn compare(profile: Profile, length: usize) -> ([f64; 2], Option<[f64; 2]>) {
    let data_id = if profile.has_id_list() { DataId::List([7; 16]) } else { DataId::Number(0x123) };
    let layout = black_box(Layout::new(profile, data_id));
    let link = Link::new(layout).unwrap();
    let ours: Box<dyn End> = Box::new(Ours(Sender::new(link, 0), Receiver::new(link, 2)));
    let mut sides: Vec<_> = [ours].into_iter().chain(peer(&layout, length)).collect();
    let mut messages = vec![0; TURN.next_multiple_of(length)];
    fastrand::Rng::with_seed(1).fill(&mut messages);

    let mut times = vec![[Vec::new(), Vec::new()]; sides.len()];
    for _ in 0..ROUNDS {
        for (end, [protect, check]) in sides.iter_mut().zip(&mut times) {
            let end = black_box(&mut **end);
            protect.push(each(&mut messages, length, |message| end.protect(message)));
            check.push(each(&mut messages, length, |message| assert!(end.check(message))));
        }
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    let mut medians = times.into_iter().map(|side| side.map(median));
    (medians.next().unwrap(), medians.next())
}

fn each(messages: &mut [u8], length: usize, call: impl FnMut(&mut [u8])) -> f64 {
    let start = Instant::now();
    messages.chunks_exact_mut(length).for_each(call);
    start.elapsed().as_secs_f64() * 1e9 / (messages.len() / length) as f64
}
