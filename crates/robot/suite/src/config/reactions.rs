//! Resolves the names in `decision.reactions` against the checks that this configuration has.

use std::collections::BTreeMap;

use safety_base::Watch;
use safety_decision::{Combination, Policy, Reaction, Reactions, Selector};
use safety_monitors::e2e::Inlet;
use safety_monitors::specs::{Spec, Stream};
use safety_monitors::{Camera, Lidars, Odometry};
use safety_rules::Rulebook;

use super::schema::{ReactionEntry, Sections};
use super::space::Profile;
use super::validate::is_reserved;
use super::{Problems, suggest};

/// The reactions with no profile, and then with each.
pub(super) fn resolve(
    config: &Sections,
    programs: &[Rulebook],
    problems: &mut Problems,
) -> Vec<Reactions> {
    let known = known(config, programs);
    let usual = entries("decision", &config.decision.reactions, &known, problems);
    let with_profile = |(name, profile): (&String, &Profile)| {
        let own = entries(&format!("profiles.{name}"), &profile.reactions, &known, problems);
        // Of two policies for the same checks the later one holds.
        let policies = usual.policies.iter().cloned().chain(own.policies).collect();
        let kept = usual
            .combinations
            .iter()
            .filter(|old| own.combinations.iter().all(|new| new.name != old.name));
        Reactions { policies, combinations: kept.chain(&own.combinations).cloned().collect() }
    };
    let all = [usual.clone()].into_iter().chain(config.profiles.iter().map(with_profile));
    all.map(with_latches).collect()
}

/// A robot that breaks the braking law's assumptions latches, unless the file says otherwise.
fn with_latches(mut reactions: Reactions) -> Reactions {
    let whole = selector("odometry");
    if !reactions.policies.iter().any(|(of, policy)| *of == whole && policy.bad.is_some()) {
        let latch = Policy { warn: None, bad: Some(Reaction::Latch) };
        let defaults =
            Odometry::LATCHING.map(|name| (selector(&format!("odometry.{name}")), latch));
        reactions.policies.splice(..0, defaults);
    }
    reactions
}

fn entries(
    section: &str,
    entries: &BTreeMap<String, ReactionEntry>,
    known: &[String],
    problems: &mut Problems,
) -> Reactions {
    let mut reactions = Reactions::default();
    for (name, entry) in entries {
        let key = format!("{section}.reactions.{name}");
        let members = match (&entry.all, &entry.any) {
            (None, None) => None,
            (Some(members), None) | (None, Some(members)) if !members.is_empty() => Some(members),
            _ => {
                problems.add(&key, "a combination has one list of members, `all` or `any`");
                continue;
            }
        };
        if members.is_some() && (known.contains(name) || is_reserved(name) || name.contains('.')) {
            problems.add(&key, "a combination needs a name of its own, without a dot");
        }
        for used in members.map_or(std::slice::from_ref(name), Vec::as_slice) {
            if !known.contains(used) {
                let nearest = suggest(used, known.iter().map(String::as_str));
                problems.add(&key, format_args!("{used:?} is no sensor or check; {nearest}"));
            }
        }
        if let Some(members) = members {
            let members = members.iter().map(|member| selector(member)).collect();
            reactions.combinations.push(Combination {
                name: name.clone(),
                all: entry.all.is_some(),
                members,
            });
        }
        reactions.policies.push((selector(name), Policy { warn: entry.warn, bad: entry.bad }));
    }
    reactions
}

fn selector(name: &str) -> Selector {
    let (source, check) = name.split_once('.').map_or((name, None), |(s, c)| (s, Some(c)));
    Selector { source: source.into(), check: check.map(String::from) }
}

/// The sensors and their checks. The suite's checks on itself take no other reaction.
pub(super) fn known(config: &Sections, programs: &[Rulebook]) -> Vec<String> {
    let mut known = Vec::new();
    let mut add = |source: &str, checks: &mut dyn Iterator<Item = &str>| {
        known.push(source.to_string());
        known.extend(Watch::CHECKS.map(|check| format!("{source}.{check}")));
        known.extend(checks.map(|check| format!("{source}.{check}")));
    };
    add("odometry", &mut Odometry::CHECKS.into_iter());
    for name in config.lidars.keys() {
        add(name, &mut Lidars::CHECKS.into_iter());
    }
    for (name, program) in config.cameras.keys().zip(programs) {
        add(name, &mut Camera::checks(program));
    }
    for name in config.e2e.check.keys() {
        known.push(name.clone());
        known.extend(Inlet::CHECKS.map(|check| format!("{name}.{check}")));
    }
    for name in config.streams.keys() {
        known.push(name.clone());
        known.extend(Stream::CHECKS.map(|check| format!("{name}.{check}")));
    }
    for name in config.specs.formulas.keys() {
        known.extend([Spec::SOURCE.into(), format!("{}.{name}", Spec::SOURCE)]);
    }
    known
}
