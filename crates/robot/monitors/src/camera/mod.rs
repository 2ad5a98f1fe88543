//! Whether a camera's pictures arrive, and what its rules say of them.

mod messages;
mod pairing;

use safety_base::{Checks, Feed, Header, Level, Mono, Now, Rejected, Stamps, Watch};
use safety_rules::{Judge, Rulebook, SelfTest};
use safety_vision::{Decoder, Lens};

pub use self::messages::{holds_distances, read_picture};
use self::messages::{lens, stereo};
use self::pairing::Pairing;
use crate::Sensor;

const SELF_TEST: &str = "self_test";
/// Seconds from one test of each rule file to its next.
const SELF_TEST_PERIOD: f64 = 2.0;

/// What is known of one camera.
#[derive(Clone, Debug)]
pub struct CameraSettings {
    /// The left or only eye, and the right.
    pub eyes: (Feed, Option<Feed>),
    /// Whether the messages are `CompressedImage`s.
    pub compressed: bool,
    /// How many bits 16-bit samples use.
    pub bits: Option<u32>,
    /// Whether a point is on the same row in both eyes.
    pub rectified: Option<bool>,
    /// The most seconds between the stamps of a pair.
    pub max_skew: f64,
    /// Its rules.
    pub rules: Rulebook,
}

/// One camera's checks. Its topics are the left or only eye, and then of a pair the right eye and
/// the two `CameraInfo`s.
#[derive(Debug)]
pub struct Camera {
    settings: CameraSettings,
    watches: Vec<Watch>,
    decoder: Decoder,
    judge: Judge,
    pairing: Option<Pairing>,
    lenses: [Option<Lens>; 2],
    /// Whether the last picture had 16-bit samples of no declared depth.
    lacks_bits: bool,
    /// The eye whose picture has just been judged, whether it made a pair, and when it came.
    busy: Option<(usize, bool, Mono)>,
    self_tests: Vec<SelfTest>,
    self_test_due: Mono,
}

impl Camera {
    /// The names of its checks, apart from those of its watches.
    pub fn checks(rules: &Rulebook) -> impl Iterator<Item = &str> {
        let names = rules.programs().flat_map(|program| program.rule_names());
        names.chain(Pairing::CHECKS).chain([SELF_TEST])
    }

    /// Before its first picture.
    pub fn new(settings: CameraSettings, now: Mono) -> Self {
        let CameraSettings { eyes: (left, right), rules, .. } = &settings;
        let mut judge = Judge::new(rules, right.is_some());
        judge.evaluators().for_each(|rules| rules.rig.rectified = settings.rectified);
        Self {
            watches: [left]
                .into_iter()
                .chain(right)
                .map(|eye| Watch::new(eye.clone(), now))
                .collect(),
            decoder: Decoder::default(),
            judge,
            pairing: rules.pair.as_ref().map(|_| Pairing::new(left.rate, now)),
            lenses: [None; 2],
            lacks_bits: false,
            busy: None,
            self_tests: rules.programs().map(SelfTest::new).collect(),
            self_test_due: now + SELF_TEST_PERIOD,
            settings,
        }
    }

    fn see(&mut self, eye: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let message = read_picture(bytes, self.settings.compressed, &mut self.decoder);
        let watch = &mut self.watches[eye];
        watch.accept(message.clone().map(|(header, _)| header), now)?;
        let (Header { stamp, .. }, picture) = message?;
        let stamp = if watch.feed().stamps == Stamps::Header { stamp } else { now.ros };
        self.lacks_bits = picture.is_deep() && self.settings.bits.is_none();

        let judge = &mut self.judge;
        judge.see(eye, picture.with_bits(self.settings.bits.unwrap_or(16)));
        judge.eyes[eye].iter_mut().for_each(|rules| rules.arrived(stamp));
        let pairing = self.pairing.as_mut();
        let other =
            pairing.and_then(|pairing| pairing.offer(eye, stamp, judge.luma(eye), now.mono));
        if other.is_some() {
            judge.see_pair(if eye == 0 { [None, other] } else { [other, None] });
            judge.pair.iter_mut().for_each(|rules| rules.arrived(stamp));
        }
        self.busy = Some((eye, other.is_some(), now.mono));
        Ok(())
    }
}

impl Sensor for Camera {
    fn receive(&mut self, topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let Some(eye) = topic.checked_sub(2) else { return self.see(topic, bytes, now) };
        self.lenses[eye] = lens(bytes)?;
        self.judge.pair.iter_mut().for_each(|rules| rules.rig.lenses = stereo(self.lenses));
        Ok(())
    }

    fn finish(&mut self, now: Mono) {
        if let Some((eye, is_paired, since)) = self.busy.take() {
            let pair = self.judge.pair.iter_mut().filter(|_| is_paired);
            self.judge.eyes[eye].iter_mut().chain(pair).for_each(|rules| rules.took(now - since));
        }
        if now >= self.self_test_due {
            self.self_test_due = now + SELF_TEST_PERIOD;
            self.self_tests.iter_mut().for_each(SelfTest::run_next);
        }
    }

    fn watch(&mut self, topic: usize) -> Option<&mut Watch> {
        self.watches.get_mut(topic)
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        let (left, right) = &self.settings.eyes;
        let parts: &[&str] = if right.is_some() { &["left", "right"] } else { &[""] };
        for (watch, part) in self.watches.iter().zip(parts) {
            watch.report(part, now, checks);
        }
        if let Some(pairing) = &self.pairing {
            pairing.report(left, self.settings.max_skew, checks);
        }
        let failures: usize = self.self_tests.iter().map(SelfTest::failures).sum();
        checks
            .push(&left.source, SELF_TEST, Level::Bad.when(failures > 0), failures as f64, 0.0)
            .because("the rules no longer give the known results on stored pictures");
        let hint =
            if self.lacks_bits { "; if its samples use under 16 bits, set `bits`" } else { "" };
        for (part, rules) in self.judge.parts() {
            let topic = &right.as_ref().filter(|_| part == "right").unwrap_or(left).topic;
            for verdict in rules.verdicts() {
                let why = match verdict.level {
                    Level::Unchecked => "the rule needs more pictures",
                    _ => verdict.hazard.as_deref().unwrap_or("the rule fails"),
                };
                checks
                    .push(&left.source, &verdict.name, verdict.level, verdict.value, verdict.limit)
                    .of_part(part)
                    .never_latching()
                    .because(format_args!("{why}, on {topic}{hint}"));
            }
        }
    }
}
