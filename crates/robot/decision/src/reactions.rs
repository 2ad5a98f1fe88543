//! What each verdict does to the robot.

use safety_base::{Check, Checks, Level};
use serde::Deserialize;

/// A response to a verdict, from mildest to strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reaction {
    /// Only report it.
    Ignore,
    /// Keep to `slow_speed`.
    Slow,
    /// Stop while it lasts.
    Stop,
    /// Stop until a reset.
    Latch,
}

/// Reactions that replace the defaults, which are to slow on `warn` and stop on `bad`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// The reaction to `warn`.
    pub warn: Option<Reaction>,
    /// The reaction to `bad`.
    pub bad: Option<Reaction>,
}

/// All of a source's checks, or one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// The source.
    pub source: String,
    /// The check.
    pub check: Option<String>,
}

/// A check made of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Combination {
    /// The source that it is reported under.
    pub name: String,
    /// Whether it fails only when all members do, or when any does.
    pub all: bool,
    /// The members.
    pub members: Vec<Selector>,
}

/// The configured reactions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reactions {
    /// A check's own policy comes before its source's.
    pub policies: Vec<(Selector, Policy)>,
    /// Checks to add.
    pub combinations: Vec<Combination>,
}

impl Reaction {
    /// Whether this reaction to the check latches after `latch_after`.
    pub(crate) fn latches_in_time(self, check: &Check) -> bool {
        self == Self::Stop && check.latches
    }
}

impl Selector {
    fn selects(&self, check: &Check) -> bool {
        self.source == check.source && self.check.as_ref().is_none_or(|name| *name == check.name)
    }
}

impl Reactions {
    /// The reaction to a check.
    pub fn to(&self, check: &Check) -> Reaction {
        let configured = |pick: fn(&Policy) -> Option<Reaction>| {
            let matching = self.policies.iter().filter(|(selector, _)| selector.selects(check));
            let given = matching.filter_map(|(selector, policy)| Some((selector, pick(policy)?)));
            given.max_by_key(|(selector, _)| selector.check.is_some()).map(|(_, reaction)| reaction)
        };
        let bad = || configured(|policy| policy.bad).unwrap_or(Reaction::Stop);
        match check.level {
            Level::Ok => Reaction::Ignore,
            Level::Warn => configured(|policy| policy.warn).unwrap_or(Reaction::Slow),
            // Every start begins without evidence, and that is no reason to latch.
            Level::Unchecked => bad().min(Reaction::Stop),
            Level::Bad => bad(),
        }
    }

    /// Appends a check for each combination, with the level of the member that decides it.
    pub fn combine(&self, checks: &mut Checks) {
        for Combination { name, all, members } in &self.combinations {
            let worst = members.iter().map(|member| {
                let selected = checks.iter().filter(|check| member.selects(check));
                let levels = selected.map(|check| (check.level, check.latches));
                levels.max().unwrap_or((Level::Unchecked, false))
            });
            let failing = worst.clone().filter(|(level, _)| *level != Level::Ok).count();
            let (kind, needed, deciding) =
                if *all { ("all", members.len(), worst.min()) } else { ("any", 1, worst.max()) };
            let (level, latches) = deciding.unwrap_or_default();
            checks
                .push(name, kind, level, failing as f64, needed as f64)
                .because(format_args!("{failing} of its {} members fail", members.len()))
                .latches = latches;
        }
    }
}
