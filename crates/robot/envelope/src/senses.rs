//! The lidars and the odometry together: whether they are fresh, and the scene that they give.

use safety_base::{Checks, Feed, Level, Mono, Now, Rejected, Stamp, Stamps, Twist, Watch};
use safety_wire::{Accounts, Header, Message, Odometer, Reading, TransformTree};

use crate::gate::Inputs;
use crate::history::History;
use crate::laps::Laps;
use crate::pilot::Timing;
use crate::scene::Scene;
use crate::sense::lidar::{Lidar, Surroundings};
use crate::sense::memory::Memory;
use crate::sense::track::Track;
use crate::settings::Settings;

/// Seconds that the envelope waits beyond a source's timeout, so that the source's monitor names
/// the fault first. The law counts the data's age all the while.
pub const GRACE: f64 = 0.15;
/// The name of the check that a source gives the envelope what it needs.
const USABLE: &str = "usable";

#[derive(Debug)]
pub(crate) struct Senses {
    pub odometry: Watch,
    pub lidars: Vec<Lidar>,
    pub transforms: TransformTree,
    pub history: History,
    pub memory: Memory,
    odometer: Odometer,
    laps: Laps,
    last_stamp: Option<Stamp>,
    track: Track,
    /// Since when the track has had no gap, so that old views can be placed.
    tracked_since: Mono,
    /// Commands admitted before this process started may act until then.
    settled: Mono,
}

/// Evidence that permits motion.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub timing: Timing,
    /// The instant of the scene, and of the newest odometry.
    pub time: Mono,
    pub reading: Mono,
}

impl Senses {
    pub fn new(settings: &Settings, now: Mono) -> Self {
        let watch = |feed: &Feed| Watch::new(feed.clone(), now);
        Self {
            odometry: watch(&settings.odometry),
            lidars: settings.lidars.iter().map(|lidar| Lidar::new(watch(&lidar.feed))).collect(),
            transforms: TransformTree::default(),
            history: History::default(),
            memory: Memory::default(),
            odometer: Odometer::default(),
            laps: Laps::default(),
            last_stamp: None,
            track: Track::default(),
            tracked_since: now,
            settled: now + (settings.law.delay + settings.law.timeout),
        }
    }

    pub fn receive_odometry(
        &mut self,
        settings: &Settings,
        bytes: &[u8],
        now: Now,
    ) -> Result<(), Rejected> {
        let reading = Reading::decode(bytes, &settings.frame, &self.transforms, now.mono);
        let outcome = reading.map_err(Rejected::from).and_then(|reading| {
            let (stamp, position) = (reading.header.stamp, reading.pose.translation);
            if self.laps.reading(stamp, position, settings.max_speed, now.mono) {
                self.start_over(now.mono);
            }
            let at = self.odometry.date(reading.header, now)?;
            if self.odometry.is_silent(now.mono) {
                self.tracked_since = at;
            }
            let speed = |twist: Twist| settings.footprint.speed(twist);
            let sane = reading.twist * (settings.wildest_speed() / speed(reading.twist)).min(1.0);
            let feed = self.odometry.feed();
            let lasted = self.last_stamp.replace(stamp).map(|last| stamp - last);
            let usable = |lasted: &f64| {
                feed.stamps == Stamps::Header && (0.0..=feed.timeout).contains(lasted)
            };
            self.track.add(at, sane, speed(sane), lasted.filter(usable));
            self.history.add_reading(settings, reading.twist, at);
            // Where the pose moves much faster than the twist says, the worse of the two counts.
            let hidden = |both: &Accounts| speed(both.by_pose) > 1.5 * speed(both.by_twist) + 0.1;
            if let Some(Accounts { by_pose, .. }) = self.odometer.add(&reading).filter(hidden) {
                self.history.add_reading(settings, settings.clamp(by_pose), at);
            }
            Ok(reading.header)
        });
        self.odometry.record(outcome, now.mono)
    }

    pub fn receive_sweep(
        &mut self,
        settings: &Settings,
        lidar: usize,
        bytes: &[u8],
        now: Now,
    ) -> Result<(), Rejected> {
        if lidar == 0 && Header::decode(bytes).is_ok_and(|it| self.laps.sweep(it.stamp, now.mono)) {
            self.start_over(now.mono);
        }
        let around = Surroundings {
            transforms: &self.transforms,
            track: &self.track,
            memory: &mut self.memory,
        };
        self.lidars[lidar].receive(settings, lidar, around, bytes, now)
    }

    /// Forgets all that is not in view. Where an obstacle was is then unknown, and not clear.
    pub fn forget(&mut self, now: Mono) {
        (self.memory, self.tracked_since) = (Memory::default(), now);
    }

    /// Forgets only what was seen clear.
    pub fn doubt(&mut self, now: Mono) {
        self.tracked_since = now;
    }

    /// Forgets the sweeps too, which were of another place.
    fn start_over(&mut self, now: Mono) {
        self.forget(now);
        self.lidars.iter_mut().for_each(|lidar| lidar.eyes.clear());
    }

    /// Appends a check on each source, and returns the evidence if it permits motion.
    pub fn report(
        &mut self,
        settings: &Settings,
        now: Mono,
        checks: &mut Checks,
    ) -> Option<Evidence> {
        let mut longest = 0f64;
        let mut usable = |watch: &Watch, measured: Option<Mono>| {
            // Data may be as old as the timeout on arrival, and then the next may take as long.
            let Feed { source, timeout, .. } = watch.feed();
            let (silence, limit) = (watch.silence(now), timeout + GRACE);
            let oldest = limit + 2.0 * timeout;
            longest = longest.max(oldest);
            let current = measured.filter(|&at| silence <= limit && now - at <= oldest);
            let missing =
                if silence > limit || measured.is_some() { Level::Bad } else { Level::Unchecked };
            let check =
                checks.push(source, USABLE, missing.when(current.is_none()), silence, limit);
            match watch.is_silent(now) {
                true => check.because(watch.explanation()),
                false => check.because("its sweeps hold no return"),
            };
            current
        };
        let mut scanned = Some(now);
        for lidar in &self.lidars {
            scanned = scanned.min(usable(&lidar.watch, lidar.measured()));
        }
        let reading = usable(&self.odometry, self.history.measured.map(|(_, newest)| newest));
        self.track.forget(now - longest);

        let braking = settings.law.braking;
        self.history.fold(scanned.min(reading).unwrap_or(now), braking);
        let (scanned, reading, (first_reading, _)) = (scanned?, reading?, self.history.measured?);
        let wait = (self.settled - scanned.min(reading)).max(first_reading - scanned);
        checks
            .push("envelope", "settled", Level::Warn.when(wait > 0.0), wait.max(0.0), 0.0)
            .because("commands from before this start may still be acting");

        let delays = self.lidars.iter().map(|lidar| lidar.delays(settings));
        let (confirming, usual_age) =
            delays.fold((0f64, 0f64), |(a, b), (c, d)| (a.max(c), b.max(d)));
        let time = scanned.max(reading);
        let gate = Inputs {
            age: now - scanned,
            confirming,
            usual_age,
            bound: self.history.bound(scanned, braking),
            ..Inputs::default()
        };
        let timing =
            Timing { gate, travelled: self.track.travel(time) - self.track.travel(scanned) };
        (wait <= 0.0).then_some(Evidence { timing, time, reading })
    }

    pub fn scene<'a>(&'a self, settings: &'a Settings, time: Mono) -> Scene<'a> {
        let Self { lidars, memory, track, .. } = self;
        let since = self.tracked_since.max(time - settings.memory);
        Scene { settings, lidars, memory, track, time, pose: track.pose(time), since }
    }
}
