//! Which check to name for a mode. Nothing here affects the output.

use std::fmt::Write;

use safety_base::{Check, Level};
use safety_wire::{Mode, StopKind, SuiteState};

use crate::modes::{Outputs, State};
use crate::operator::Estop;
use crate::reactions::Reaction;

/// Starts a stored latch that a check caused. Any other text is taken for an emergency stop.
const FAULT: &str = "fault: ";

/// A stop outlasts its cause, so the causes are remembered.
#[derive(Debug, Default)]
pub(crate) struct Causes {
    fault: Check,
    /// Whether that check still fails.
    lasts: bool,
    obstacle: Check,
    latch: Check,
    /// The text in the latch's store; empty when not latched.
    stored: String,
}

impl Causes {
    /// Also says whether the stored latch is an emergency stop's, and whether it is a check's.
    pub fn start(stored: Option<&str>) -> (Self, bool, bool) {
        let mut causes = Self::default();
        causes.fault.set("decision", "start", Level::Unchecked, 0.0, 0.0);
        let Some(stored) = stored else { return (causes, false, false) };
        causes.latch.set("decision", "latch", Level::Bad, 1.0, 0.0);
        causes.latch.because(format_args!("latched before this start by {stored}"));
        causes.stored = stored.into();
        let fault = stored.starts_with(FAULT);
        (causes, !fault, fault)
    }

    /// The check behind the newest fault.
    pub fn fault(&self) -> &Check {
        &self.fault
    }

    /// Notes this step's causes. A fault keeps its name for as long as that check fails.
    pub fn note(&mut self, checks: &[Check], reactions: &[Reaction], gate: Option<&Check>) {
        let worst = self.worst(checks, reactions, |_, reaction| reaction >= Reaction::Stop);
        self.lasts = worst.is_some();
        if let Some(check) = worst {
            self.fault.copy_from(check);
        }
        if let Some(gate) = gate.filter(|gate| gate.level == Level::Bad) {
            self.obstacle.copy_from(gate);
        }
    }

    fn worst<'a>(
        &self,
        checks: &'a [Check],
        reactions: &[Reaction],
        counts: fn(&Check, Reaction) -> bool,
    ) -> Option<&'a Check> {
        let counted = checks.iter().zip(reactions).filter(|&(check, &r)| counts(check, r));
        // Of equals the last is the greatest, and the first is wanted.
        let first = counted.rev().max_by_key(|&(check, &reaction)| {
            (reaction, check.level, self.lasts && check.same_check(&self.fault))
        });
        first.map(|(check, _)| check)
    }

    /// The text to store, if the latch has changed: `Some(None)` when it has been cleared.
    pub fn latch_change(
        &mut self,
        before: &State,
        after: &State,
        checks: &[Check],
        reactions: &[Reaction],
    ) -> Option<Option<&str>> {
        let kind = |state: &State| (state.emergency_latch, state.is_latched());
        if kind(before) == kind(after) {
            return None;
        }
        self.stored.clear();
        if !after.is_latched() {
            return Some(None);
        }
        let cause = if after.emergency_latch {
            checks.iter().find(|check| check.source == Estop::SOURCE)
        } else {
            self.worst(checks, reactions, |check, reaction| {
                reaction == Reaction::Latch || reaction.latches_in_time(check)
            })
        };
        self.latch.copy_from(cause.unwrap_or(&self.fault));
        let prefix = if after.emergency_latch { "" } else { FAULT };
        // Writing to a String cannot fail.
        let _ = write!(self.stored, "{prefix}{}", self.latch);
        Some(Some(&self.stored))
    }

    /// Makes the state say that the suite is ending.
    pub fn explain_shutdown(state: &mut SuiteState) {
        (state.mode, state.kind, state.speed_limit) = (Mode::Stop, Some(StopKind::Fault), 0.0);
        (state.source, state.check) = ("decision".into(), "shutdown".into());
        state.cause = "the suite is shutting down".into();
    }

    /// Fills in the state's mode and cause. `slowing` indexes the check that slows the robot.
    pub fn explain(&self, decided: &Outputs, slowing: Option<usize>, state: &mut SuiteState) {
        let (kind, check) = match decided.mode {
            Mode::Starting => (Some(StopKind::Startup), Some(&self.fault)),
            Mode::Stop if decided.obstacle => (Some(StopKind::Obstacle), Some(&self.obstacle)),
            Mode::Stop => (Some(StopKind::Fault), Some(&self.fault)),
            Mode::Latched => (Some(StopKind::Fault), Some(&self.latch)),
            Mode::Slow => (None, slowing.map(|index| &state.checks[index])),
            Mode::Idle | Mode::Run | Mode::Override => (None, None),
        };
        (state.mode, state.kind) = (decided.mode, kind);
        state.cause.clear();
        check.map_or("", |check| &check.source).clone_into(&mut state.source);
        check.map_or("", |check| &check.name).clone_into(&mut state.check);
        let Some(check) = check else { return };
        let waits = !self.lasts && !decided.obstacle;
        let _ = match decided.mode {
            Mode::Starting if waits => {
                write!(state.cause, "waiting until every source has been good for resume_after")
            }
            Mode::Stop if waits => write!(state.cause, "waiting for resume_after since {check}"),
            _ => write!(state.cause, "{check}"),
        };
    }
}
