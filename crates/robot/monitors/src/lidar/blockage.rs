//! Finds a sector that is blocked, and not just open: a gap in the returns that stays put on the
//! sensor, with some sign that the scenery is not its cause.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use safety_base::{Level, Mono};

use super::census::{Census, SECTORS, Sector};
use super::eye::{Cause, Context, Finding};
use super::motion::Motion;

/// Seconds for which a gap must keep its place.
const PATIENCE: f64 = 2.0;
/// Metres over which something on the window must come along, so that it is no obstacle.
const CARRIED: f64 = 0.5;
/// The fewest sectors in a gap, unless something is seen on the window.
const NARROWEST: usize = 2;
/// A gap of under this many radians may open at once, as the far end of a corridor does.
const DOORWAY: f32 = 0.4;
/// A cloud's sector has seen the ground if this many of its samples were there.
const GROUND_SAMPLES: u32 = 5;

/// One bit for each sector.
type Set = u64;

#[derive(Debug, Default)]
pub(super) struct Blockage {
    /// The sectors that have ever seen anything, and the ground; and those that saw in the last sweep.
    /// One that never has is behind the robot's own body.
    ever: Set,
    ground: Set,
    lit: Set,
    /// Whether the driver has a value of its own for "no return".
    says_no_return: bool,
    gaps: Vec<Gap>,
    spare: Vec<Gap>,
}

#[derive(Clone, Debug)]
struct Gap {
    sectors: Range<usize>,
    since: Mono,
    /// `Motion::moved` and `Motion::spun` then.
    moved: f64,
    spun: f64,
    /// Whether all of it went dark from one sweep to the next.
    sudden: bool,
}

impl Blockage {
    pub fn add(&mut self, context: &Context<'_>, census: &Census) -> Finding {
        let set = |test: &dyn Fn(&Sector) -> bool| -> Set {
            census.sectors.iter().rev().fold(0, |set, sector| set << 1 | Set::from(test(sector)))
        };
        let beams = |s: &Sector| s.far + s.on_window + s.no_return + s.invalid;
        let dark = set(&|s| 10 * s.far <= beams(s));
        let lit = set(&|s| 2 * s.far > beams(s));
        let covered = match census.is_cloud || census.close_focus {
            true => set(&|s| 2 * s.on_window > beams(s)),
            false => 0,
        };
        // A person who stands within a scanner's least range is seen, as too near.
        let dark = dark & (covered | set(&|s| 2 * s.on_window <= beams(s)));
        let failing = set(&|s| !context.settings.zero_is_clear && 2 * s.invalid > beams(s));
        self.says_no_return |= census.sectors.iter().any(|s| s.no_return > 0);
        self.ground |= set(&|s| census.is_cloud && s.lasting >= GROUND_SAMPLES);
        self.ever |= lit | set(&|s| 2 * s.no_return > beams(s));
        // Without masks, nothing of the robot's own is known to be on the window.
        let own = if context.robot.masks.is_empty() { 0 } else { !self.ever };

        std::mem::swap(&mut self.gaps, &mut self.spare);
        self.gaps.clear();
        self.gaps.reserve(SECTORS);
        let ((first, width), mut widest) = (census.angles, 0..0);
        let open = dark & !covered & self.ever;
        for sectors in runs(covered & !own).chain(runs(open)) {
            let bits: Set = (1 << sectors.end) - (1 << sectors.start);
            let within = |set: Set| bits & !set == 0;
            let (since, &Motion { moved, spun, .. }) = (context.now, context.motion);
            let known = self.spare.iter().find(|gap| gap.sectors == sectors).cloned();
            let sudden = within(self.lit) && width.abs() * sectors.len() as f32 > DOORWAY;
            let gap = known.unwrap_or(Gap { sectors, since, moved, spun, sudden });
            let flanked = (bits << 1 | bits >> 1) & !bits & !dark & self.ever != 0;
            let stands_out = flanked && (NARROWEST..=SECTORS / 2).contains(&gap.sectors.len());
            let has_sign = within(self.ground)
                || (within(failing) && (self.says_no_return || gap.sudden))
                || (spun - gap.spun).abs() > FRAC_PI_2;
            let blocked =
                if within(covered) { moved - gap.moved > CARRIED } else { stands_out && has_sign };
            if blocked && since - gap.since > PATIENCE && gap.sectors.len() > widest.len() {
                widest = gap.sectors.clone();
            }
            self.gaps.push(gap);
        }
        self.lit = lit;

        let angles = [widest.start, widest.end].map(|edge| first + width * edge as f32);
        let value = (angles[1] - angles[0]).abs().into();
        let level = Level::Warn.when(!widest.is_empty());
        Finding { level, value, limit: 0.0, cause: Cause::Blocked(angles) }
    }
}

/// Each run of neighbouring sectors in a set.
fn runs(mut set: Set) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = (set != 0).then(|| set.trailing_zeros())?;
        let end = start + (set >> start).trailing_ones();
        set &= Set::MAX << end;
        Some(start as usize..end as usize)
    })
}
