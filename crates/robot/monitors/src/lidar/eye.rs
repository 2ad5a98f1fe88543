//! One sensor on a topic: what each check makes of its sweeps, and how that is put in words.

use glam::DAffine3;
use safety_base::{Check, Level, Mono};
use safety_wire::{LidarKind, Sweep};

use super::blockage::Blockage;
use super::census::Census;
use super::collapse::Collapse;
use super::frozen::Frozen;
use super::motion::Motion;
use super::mount::Mount;
use super::rays::Rays;
use super::{LidarSettings, Lidars};
use crate::Robot;

/// The least share of beams that must say something. A cloud of an open field loses half of its
/// beams to the sky, and more in a wet one.
const LEAST_SEEING: f64 = 0.02;

#[derive(Debug)]
pub(super) struct Eye {
    pub frame: String,
    pub heard: Mono,
    /// In the order of `Lidars::CHECKS`.
    pub findings: [Finding; Lidars::CHECKS.len()],
    census: Census,
    collapse: Collapse,
    blockage: Blockage,
    frozen: Frozen,
    mount: Mount,
}

/// All that is known besides a sweep.
pub(super) struct Context<'a> {
    pub robot: &'a Robot,
    pub settings: &'a LidarSettings,
    pub motion: &'a Motion,
    /// Where the transform topics put the sweep's frame.
    pub transform: Option<DAffine3>,
    pub now: Mono,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Finding {
    pub level: Level,
    pub value: f64,
    pub limit: f64,
    pub cause: Cause,
}

/// What a finding means if it is not `Ok`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Cause {
    #[default]
    Blind,
    NoReturns,
    Collapse,
    /// Between these angles, in radians.
    Blocked([f32; 2]),
    Frozen,
    Tilted,
    PartsMoved,
    TransformChanged,
}

impl Eye {
    pub fn new(frame: &str, heard: Mono) -> Self {
        let (findings, census, collapse, blockage, frozen, mount) = Default::default();
        Self { frame: frame.into(), heard, findings, census, collapse, blockage, frozen, mount }
    }

    pub fn add(&mut self, context: &Context<'_>, sweep: &Sweep<'_>) {
        let settings = context.settings;
        let rays =
            settings.mount.or(context.transform).map(|at| Rays::new(context.robot, sweep, at));
        // The better of two sweeps is judged: a single blind one is like a lost one.
        let before = (self.census.seeing, self.census.returns);
        self.census.take(settings, sweep, rays.as_ref());
        let census = &self.census;
        let (seeing, returns) = (census.seeing.max(before.0), census.returns.max(before.1));
        let at_least = |value, limit, cause| Finding {
            level: Level::Bad.when(value < limit),
            value,
            limit,
            cause,
        };
        let [blind, empty, collapse, blocked, frozen, mount] = &mut self.findings;
        *blind = at_least(seeing, LEAST_SEEING, Cause::Blind);
        *empty = at_least(returns, if settings.empty_is_ok { 0.0 } else { 1.0 }, Cause::NoReturns);
        // One distance has no sectors, and rightly stays the same along a wall.
        if settings.kind != LidarKind::Range {
            *collapse = self.collapse.add(context, census, context.now - self.heard);
            *blocked = self.blockage.add(context, census);
            *frozen = self.frozen.add(context, census.fingerprint, rays.as_ref());
        }
        *mount = self.mount.add(context, census, rays.as_ref());
        self.heard = context.now;
    }
}

impl Cause {
    pub fn is_blindness(self) -> bool {
        matches!(self, Self::Blind | Self::NoReturns)
    }

    pub fn explain(self, source: &str, topic: &str, check: &mut Check) {
        let remedy = format_args!(
            "as when it is covered; if an open field does this, set lidars.{source}.empty_scan: ok"
        );
        match self {
            Self::Blind => check.because(format_args!("too few beams on {topic} measure anything")),
            Self::NoReturns => {
                check.because(format_args!("no beam on {topic} has a return, {remedy}"))
            }
            Self::Collapse => {
                check.because(format_args!("most returns on {topic} have vanished, {remedy}"))
            }
            Self::Blocked(angles) => {
                let [from, to] = angles.map(f32::to_degrees);
                check.because(format_args!(
                    "{topic} sees nothing from {from:.0} to {to:.0} degrees; clean its window"
                ))
            }
            Self::Frozen => check.because(format_args!(
                "{topic} repeats one sweep, which the robot's motion must have changed"
            )),
            Self::Tilted => check.because(format_args!(
                "the ground on {topic} has been tilted throughout the drive: its mount has moved"
            )),
            Self::PartsMoved => check.because(format_args!(
                "the robot's masked parts are no longer where {topic} saw them: its mount has moved"
            )),
            Self::TransformChanged => check.because(format_args!(
                "the transform of {topic} has changed, and lidars.{source}.mount has not"
            )),
        };
    }
}
