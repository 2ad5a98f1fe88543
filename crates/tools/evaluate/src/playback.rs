//! Runs the suite over a bag, on the bag's log times.

use std::path::Path;

use safety_bag::Bag;
use safety_base::{Now, Stamp};
use safety_suite::{Config, Runner, Start, Timeline, wire};

use crate::frames::Frames;
use crate::routes::Routes;
use crate::topics::is_static_transforms;
use crate::{Outcome, TopicCount, plan};

/// The suite runs through this many seconds of total silence, the longest timeout that a sensor can
/// have. The rest of a longer gap is skipped, and the suite starts afresh.
const LONGEST_SILENCE: f64 = 61.0;
/// Once silences of over `SHORT_SILENCE` add up to this many seconds, all are cut to that, so that
/// the work stays in proportion to the number of messages.
const SILENCE_BUDGET: f64 = 3600.0;
const SHORT_SILENCE: f64 = 1.0;
/// A few messages that lie this many seconds before or after all the others have wrong log times.
const WILD: f64 = 86_400.0;
/// "A few" is one in this many.
const FEW: u64 = 100;

/// Replays the bag that was opened at `path`, with `config` or else with what the bag tells.
pub fn replay(bag: &Bag, path: &Path, config: Option<&Config>) -> Outcome {
    let topics = bag.topics().iter().map(TopicCount::from).collect();
    let damage = bag.damage().to_vec();
    let mut outcome = Outcome { topics, damage, ..Outcome::default() };
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    if let Err(why) = run(bag, folder, config, &mut outcome) {
        let (first, last) = bag.span().unwrap_or_default();
        outcome.summary = Timeline::new(first).summary(last);
        outcome.error = Some(format!("nothing to evaluate: {why}"));
    }
    Outcome { complete: outcome.damage.is_empty(), ..outcome }
}

fn run(
    bag: &Bag,
    folder: &Path,
    config: Option<&Config>,
    outcome: &mut Outcome,
) -> Result<(), String> {
    let (first, last) = bag.span().ok_or("the bag has no messages")?;
    let plan = plan::settle(bag, folder, config, outcome)?;
    let mut routes = Routes::new(bag, &plan, &start(&plan.config, first), outcome)?;
    let mut total = 0;
    for (_, count) in outcome.topics.iter_mut().enumerate().filter(|(i, _)| routes.uses(*i)) {
        (count.used, count.rejected, count.first_rejection) = (true, 0, None);
        total += count.messages;
    }

    let mut playback = Playback::new(&plan.config, static_transforms(bag, &routes), first, total);
    let mut messages = bag.messages(|topic| routes.uses(topic));
    while let Some(message) = messages.next_message() {
        if !playback.reach(message.time, &mut outcome.warnings) {
            break;
        }
        playback.delivered += 1;
        if let Err(reason) = routes.deliver(message.topic, message.bytes, &mut playback.runner) {
            outcome.topics[message.topic].reject(reason);
        }
    }
    if playback.delivered == 0 {
        return Err("none of its sensors' messages can be read".into());
    }
    playback.finish(last, outcome);
    outcome.damage = messages.damage().to_vec();
    Ok(())
}

fn start(config: &Config, time: Stamp) -> Runner {
    // As in shadow mode, the base obeyed another's commands and never these.
    let start = Start { now: Now::at(time), shadow: true, auto_reset: true, ..Start::default() };
    Runner::new(wire(config, &start), time)
}

/// A live suite is sent all static transforms at its start, whenever the recorder got them.
fn static_transforms(bag: &Bag, routes: &Routes) -> Vec<u8> {
    let mut frames = Frames::default();
    let mut messages = bag.messages(|topic| routes.direct(topic).is_some_and(is_static_transforms));
    while let Some(message) = messages.next_message() {
        frames.add(message.bytes, true);
    }
    frames.message(false)
}

/// The running suite and its clock.
struct Playback<'a> {
    config: &'a Config,
    static_transforms: Vec<u8>,
    runner: Runner,
    timeline: Timeline,
    delivered: u64,
    total: u64,
    /// Seconds of long silences that were run through, and how many were cut short.
    silence: f64,
    gaps: u64,
}

impl<'a> Playback<'a> {
    fn new(config: &'a Config, static_transforms: Vec<u8>, first: Stamp, total: u64) -> Self {
        let (runner, timeline) = (start(config, first), Timeline::new(first));
        let (delivered, silence, gaps) = (0, 0.0, 0);
        let mut playback =
            Self { config, static_transforms, runner, timeline, delivered, total, silence, gaps };
        playback.restart(first);
        playback
    }

    fn restart(&mut self, time: Stamp) {
        self.runner = start(self.config, time);
        // A bad transform is counted when its own message comes.
        let _ = self.runner.deliver("/tf_static", &self.static_transforms);
    }

    /// Moves on to a message's time, unless it and all after it are to be left out.
    fn reach(&mut self, time: Stamp, warnings: &mut Vec<String>) -> bool {
        let is_wild = time - self.runner.time() > WILD;
        if is_wild && self.delivered <= self.total / FEW {
            let note = "some log times are days before all the others; times count from the rest";
            warnings.extend(warnings.iter().all(|other| other != note).then(|| note.into()));
            self.timeline = Timeline::new(time);
            self.restart(time);
        } else if is_wild && self.total.saturating_sub(self.delivered) <= self.total / FEW {
            return false;
        } else if !self.advance(time) {
            self.gaps += 1;
            self.restart(time);
        }
        true
    }

    /// Runs the suite towards `time`, and says whether it got there.
    fn advance(&mut self, time: Stamp) -> bool {
        let now = self.runner.time();
        let longest = if self.silence < SILENCE_BUDGET { LONGEST_SILENCE } else { SHORT_SILENCE };
        let until = time.min(now + longest);
        if until - now > SHORT_SILENCE {
            self.silence += until - now;
        }
        self.runner.advance(until, |message| _ = self.timeline.observe(message));
        until == time
    }

    fn finish(mut self, last: Stamp, outcome: &mut Outcome) {
        let mut end = last.max(self.runner.time());
        if end - self.runner.time() > WILD {
            let note = "some log times are days after all the others, and are left out";
            outcome.warnings.push(note.into());
            end = self.runner.time();
        }
        self.advance(end);
        outcome.summary = self.timeline.summary(end);
        if self.gaps > 0 {
            outcome.warnings.push(format!(
                "the suite was started afresh after each long gap in the log times ({})",
                self.gaps
            ));
        }
    }
}
