//! Whether most returns have vanished in a way that no change of scene explains.

use safety_base::Level;

use super::census::Census;
use super::eye::{Cause, Context, Finding};

/// The shares of the usual returns below which it warns, and is bad.
const FEW: f64 = 0.2;
const HARDLY_ANY: f64 = 0.05;
/// Seconds for which that may last, as when the robot pitches.
const PATIENCE: f64 = 1.0;
/// Seconds over which "usual" is taken, and the share of the beams that it must come to. A scanner
/// may lose all returns by driving into the open, though not at once; a cloud keeps the ground.
const SCAN: (f64, f64) = (0.5, 0.5);
const CLOUD: (f64, f64) = (10.0, 0.1);
/// Metres of driving over which a scene with few returns comes to be usual.
const NEW_SCENE: f64 = 20.0;

#[derive(Debug, Default)]
pub(super) struct Collapse {
    /// The means of the lasting returns and of the beams.
    usual: f64,
    beams: f64,
    /// Seconds of sweeps in those means, and with few returns.
    learnt: f64,
    low: f64,
    driven: f64,
}

impl Collapse {
    pub fn add(&mut self, context: &Context<'_>, census: &Census, elapsed: f64) -> Finding {
        let (memory, least) = if census.is_cloud { CLOUD } else { SCAN };
        let judged = !context.settings.empty_is_ok && self.usual > least * self.beams;
        let share = if judged { (census.returns / self.usual).min(1.0) } else { 1.0 };
        let driven = context.motion.driven;
        let stride = driven - std::mem::replace(&mut self.driven, driven);
        if share < FEW {
            self.low += elapsed.min(context.settings.feed.timeout);
            self.usual *= (-stride / NEW_SCENE).exp();
        } else {
            (self.low, self.learnt) = (0.0, (self.learnt + elapsed).min(memory));
            let weight = if elapsed < self.learnt { elapsed / self.learnt } else { 1.0 };
            self.usual += weight * (census.lasting - self.usual);
            self.beams += weight * (census.beams - self.beams);
        }
        let level = if share < HARDLY_ANY { Level::Bad } else { Level::Warn };
        // With no return at all, the check on returns speaks.
        let level = level.when(self.low > PATIENCE && census.returns > 0.0);
        Finding { level, value: share, limit: FEW, cause: Cause::Collapse }
    }
}
