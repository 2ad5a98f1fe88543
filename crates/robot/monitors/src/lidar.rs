//! Whether a lidar arrives, on time and well formed, and whether it sees.

use safety_base::{Checks, Feed, Level, Mono, Now, Rejected, Watch};
use safety_wire::{Beam, LidarKind};

use crate::Sensor;

/// The least share of beams that must say something. A cloud of an open field loses half of its
/// beams to the sky, and more in a wet one.
const LEAST_SEEING: f64 = 0.02;
/// A return nearer than this, in metres, is from something on the window.
const ON_THE_WINDOW: f32 = 0.05;

/// How to read one lidar.
#[derive(Clone, Debug)]
pub struct LidarSettings {
    /// Its topic and timing.
    pub feed: Feed,
    /// Its message type.
    pub kind: LidarKind,
    /// Whether a value outside its range means that nothing is there.
    pub zero_is_clear: bool,
    /// Whether a sweep with no return at all is believed.
    pub empty_is_ok: bool,
}

/// One lidar's checks.
#[derive(Debug)]
pub struct Lidar {
    settings: LidarSettings,
    watch: Watch,
    /// The two newest sweeps. The better one is judged: a single blind sweep is like a lost one,
    /// since the envelope takes no free space from it.
    sweeps: [Option<Sweep>; 2],
    ranges: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Sweep {
    returns: f64,
    /// The share of its beams that say something.
    seeing: f64,
}

impl Lidar {
    /// The names of its checks, besides those of its watch.
    pub const CHECKS: [&str; 2] = ["blind", "returns"];

    /// Before its first message.
    pub fn new(settings: LidarSettings, now: Mono) -> Self {
        Self {
            watch: Watch::new(settings.feed.clone(), now),
            settings,
            sweeps: [None; 2],
            ranges: Vec::new(),
        }
    }
}

impl Sweep {
    fn of(message: &safety_wire::Sweep<'_>, settings: &LidarSettings) -> Self {
        let (mut returns, mut seeing) = (0u32, 0u32);
        let beams = match message {
            safety_wire::Sweep::Cloud(cloud) => {
                cloud.for_each_return(|point| {
                    returns += 1;
                    seeing += u32::from(point.length_squared() >= ON_THE_WINDOW * ON_THE_WINDOW);
                });
                cloud.size()
            }
            safety_wire::Sweep::Scan(scan) => {
                // A ranger that is touched sees an obstacle; a scanner is covered.
                let touch = settings.kind == LidarKind::Range;
                for beam in scan.beams() {
                    returns += u32::from(matches!(beam, Beam::Return(_) | Beam::TooNear));
                    seeing += u32::from(match beam {
                        Beam::Return(range) => touch || range >= ON_THE_WINDOW,
                        Beam::NoReturn => true,
                        Beam::Invalid => settings.zero_is_clear,
                        Beam::TooNear => touch,
                    });
                }
                scan.beams().len()
            }
        };
        // A sweep without beams is for the check on returns to judge.
        let seeing = if beams == 0 { 1.0 } else { f64::from(seeing) / beams as f64 };
        Self { returns: returns.into(), seeing }
    }
}

impl Sensor for Lidar {
    fn receive(&mut self, _topic: usize, bytes: &[u8], now: Now) -> Result<(), Rejected> {
        let message = self.settings.kind.decode(bytes, &mut self.ranges).map_err(Rejected::from);
        self.watch.accept(message.clone().map(|message| message.header()), now)?;
        self.sweeps = [self.sweeps[1], Some(Sweep::of(&message?, &self.settings))];
        Ok(())
    }

    fn watch(&mut self, _topic: usize) -> &mut Watch {
        &mut self.watch
    }

    fn report(&self, now: Mono, checks: &mut Checks) {
        self.watch.report("", now, checks);
        let Feed { source, topic, .. } = &self.settings.feed;
        let [blind, returns] = Self::CHECKS;
        let best = |of: fn(&Sweep) -> f64| self.sweeps.iter().flatten().map(of).reduce(f64::max);
        let level = |value: Option<f64>, least| {
            value.map_or(Level::Unchecked, |v| Level::Bad.when(v < least))
        };

        let seeing = best(|sweep| sweep.seeing);
        checks
            .push(source, blind, level(seeing, LEAST_SEEING), seeing.unwrap_or(0.0), LEAST_SEEING)
            .because(format_args!("too few beams on {topic} measure anything"));

        let count = best(|sweep| sweep.returns);
        let least = if self.settings.empty_is_ok { 0.0 } else { 1.0 };
        checks.push(source, returns, level(count, least), count.unwrap_or(0.0), least).because(
            format_args!(
                "no beam on {topic} has a return, as when it is covered; \
                 if an open field does this, set lidars.{source}.empty_scan: ok"
            ),
        );
    }
}
