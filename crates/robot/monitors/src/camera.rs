//! Whether a camera's pictures arrive, and what its rule file says of them.

use safety_base::{Checks, Feed, Header, Level, Mono, Now, Rejected, Stamp, Watch};
use safety_rules::{Evaluator, Program};
use safety_vision::Picture;
use safety_wire::{Image, Message};

use crate::Sensor;

/// One camera's checks, with one eye or two.
#[derive(Debug)]
pub struct Camera {
    eyes: Vec<Eye>,
    /// For rules that read both eyes.
    pairing: Option<Pairing>,
}

#[derive(Debug)]
struct Eye {
    name: &'static str,
    watch: Watch,
    /// Rules for a single camera run on each eye, and rules for a stereo camera on the left.
    rules: Option<Evaluator>,
}

#[derive(Debug)]
struct Pairing {
    /// The eye whose picture waits for the other's, and its stamp.
    waiting: Option<(usize, Stamp)>,
    message: Vec<u8>,
    paired: Mono,
}

impl Camera {
    /// The name of the check that both eyes' pictures come with the same stamps.
    pub const PAIRED: &str = "paired";

    /// The names of its checks, apart from those of its watches.
    pub fn checks(program: &Program) -> impl Iterator<Item = &str> {
        program.rule_names().chain([Self::PAIRED])
    }

    /// Before its first picture. Its topics are the left or only eye, and then the right.
    pub fn new(left: Feed, right: Option<Feed>, program: &Program, now: Mono) -> Self {
        let eye = |name, feed, runs: bool| Eye {
            name,
            watch: Watch::new(feed, now),
            rules: runs.then(|| Evaluator::new(program)),
        };
        let left = eye(if right.is_some() { "left" } else { "" }, left, true);
        let right = right.map(|feed| eye("right", feed, !program.is_stereo()));
        let pairing = Pairing { waiting: None, message: Vec::new(), paired: now };
        Self {
            eyes: [left].into_iter().chain(right).collect(),
            pairing: program.needs_right_eye().then_some(pairing),
        }
    }
}

fn read(bytes: &[u8]) -> Result<(Header<'_>, Picture<'_>), Rejected> {
    let Image { header, height, width, encoding, big_endian, step, data } = Image::decode(bytes)?;
    let picture = Picture::new(width, height, step, encoding, big_endian, data);
    Ok((header, picture.map_err(Rejected::new)?))
}

impl Sensor for Camera {
    fn receive(&mut self, topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let (eye, message) = (&mut self.eyes[topic], read(bytes));
        eye.watch.accept(message.clone().map(|(header, _)| header), now)?;
        let (Header { stamp, .. }, picture) = message?;
        let half_a_frame = 0.5 / eye.watch.feed().rate;
        let (rules, left, right) = match &mut self.pairing {
            None => (&mut eye.rules, picture, None),
            Some(pairing) => {
                let matches = |(other, at): (usize, Stamp)| {
                    other != topic && (stamp - at).abs() < half_a_frame
                };
                if !pairing.waiting.take().is_some_and(matches) {
                    pairing.waiting = Some((topic, stamp));
                    bytes.clone_into(&mut pairing.message);
                    return Ok(());
                }
                pairing.paired = now.mono;
                let (_, other) = read(&pairing.message)?;
                let (left, right) = if topic == 0 { (picture, other) } else { (other, picture) };
                (&mut self.eyes[0].rules, left, Some(right))
            }
        };
        if let Some(rules) = rules {
            rules.run(left, right);
        }
        Ok(())
    }

    fn watch(&mut self, topic: usize) -> Option<&mut Watch> {
        Some(&mut self.eyes[topic].watch)
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        for eye in &self.eyes {
            eye.watch.report(eye.name, now, checks);
        }
        if let Some(Pairing { paired, .. }) = self.pairing {
            let Feed { source, timeout, .. } = self.eyes[0].watch.feed();
            checks
                .push(
                    source,
                    Self::PAIRED,
                    Level::Bad.when(now - paired > *timeout),
                    now - paired,
                    *timeout,
                )
                .because("the two eyes' stamps do not match");
        }
        for Eye { name: part, watch, rules } in &self.eyes {
            let Feed { source, topic, .. } = watch.feed();
            for verdict in rules.iter().flat_map(Evaluator::verdicts) {
                let outcome =
                    if verdict.level == Level::Unchecked { "needs more pictures" } else { "fails" };
                checks
                    .push(source, &verdict.name, verdict.level, verdict.value, verdict.limit)
                    .of_part(part)
                    .never_latching()
                    .because(format_args!("the rule {outcome} on {topic}"));
            }
        }
    }
}
