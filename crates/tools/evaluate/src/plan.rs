//! Settles which configuration a replay runs: the user's, those in the bag, or an inferred one.

use std::path::Path;

use safety_bag::Bag;
use safety_base::Stamp;
use safety_suite::{CONFIG_TOPIC, Config, absolute};
use safety_wire::{Message, Text};

use crate::infer::{self, Purpose};
use crate::routes::with_recorded_topics;
use crate::setup::tune;
use crate::{Origin, Outcome, Setup};

/// Each of a bag's configurations costs a pass over it.
const MOST_RECORDED: usize = 20;

/// A configuration, and the namespace that its relative topics are in.
pub(crate) struct Plan {
    pub config: Config,
    pub namespace: String,
    /// The log time from which it holds.
    pub since: Stamp,
    /// Whether the recorded suite ran with this very text.
    pub is_original: bool,
}

/// At least one plan, in the order of time. Notes in `outcome` what was chosen and assumed. `folder`
/// is where rule files are looked for.
pub(crate) fn settle(
    bag: &Bag,
    folder: &Path,
    setup: &Setup,
    progress: &dyn Fn(f64),
    outcome: &mut Outcome,
) -> Result<Vec<Plan>, String> {
    let suite = bag.topics().iter().enumerate().find_map(|(index, topic)| {
        let namespace = absolute(&topic.name).strip_suffix(&absolute(CONFIG_TOPIC))?.to_owned();
        (topic.type_name == Text::TYPE && topic.messages > 0).then_some((index, namespace))
    });
    let texts = suite.as_ref().map_or(Vec::new(), |&(topic, _)| texts(bag, topic));
    let namespace = suite.unwrap_or_default().1;
    let plan = |since, config: Config| Plan {
        is_original: texts.iter().any(|(_, text)| text == config.text()),
        config,
        namespace: namespace.clone(),
        since,
    };
    let topic = format!("{namespace}/{CONFIG_TOPIC}");
    let (mut origin, mut plans) = (Origin::Given, Vec::new());
    plans.extend(setup.config.clone().map(|config| plan(Stamp(0), config)));
    if plans.is_empty() {
        origin = Origin::Recorded;
        for (since, config) in recorded(&texts, &topic, folder, &mut outcome.warnings) {
            plans.push(plan(since, tune(config, folder, &setup.settings)?));
        }
    }
    if plans.is_empty() {
        origin = Origin::Inferred;
        plans.push(plan(Stamp(0), inferred(bag, setup, progress, outcome)?));
    }
    plans[0].since = Stamp(i64::MIN);
    outcome.configuration = Some(origin);
    outcome.configuration_text = plans[0].config.text().into();
    let adapt = |plan| with_recorded_topics(plan, bag, &mut outcome.warnings);
    Ok(plans.into_iter().map(adapt).collect())
}

/// Each text on a topic that differs from the one before, up to one more than are used.
fn texts(bag: &Bag, topic: usize) -> Vec<(Stamp, String)> {
    let (mut texts, mut messages) = (Vec::new(), bag.messages(|index| index == topic));
    while let Some(message) = messages.next_message().filter(|_| texts.len() <= MOST_RECORDED) {
        let text = Text::decode(message.bytes).map_or("", |Text(text)| text);
        if texts.last().is_none_or(|(_, last)| last != text) {
            texts.push((message.time, text.to_owned()));
        }
    }
    texts
}

fn recorded(
    texts: &[(Stamp, String)],
    topic: &str,
    folder: &Path,
    warnings: &mut Vec<String>,
) -> Vec<(Stamp, Config)> {
    let load = |(since, text): &(Stamp, String)| {
        let config = Config::parse(text, &folder.join("(recorded)")).map_err(|cause| {
            warnings.push(format!("the configuration on {topic} cannot be used: {cause}"));
        });
        Some((*since, config.ok()?))
    };
    let configs: Vec<_> = texts.iter().take(MOST_RECORDED).filter_map(load).collect();
    if configs.len() > 1 {
        warnings.push(format!("{topic} changes during the bag; the suite starts afresh with each"));
    }
    if texts.len() > MOST_RECORDED {
        warnings.push(format!("only the first {MOST_RECORDED} texts on {topic} are used"));
    }
    configs
}

fn inferred(
    bag: &Bag,
    setup: &Setup,
    progress: &dyn Fn(f64),
    outcome: &mut Outcome,
) -> Result<Config, String> {
    let draft = infer::draft(bag, Purpose::Replay, &mut outcome.topics, progress);
    outcome.warnings.extend(draft.left_out);
    if !draft.has_sensors {
        return Err(format!("nothing to evaluate: {}", infer::NO_SENSORS));
    }
    outcome.assumptions = draft.assumptions;
    let config = Config::parse_partial(&draft.configuration, Path::new("(inferred)"))
        .map_err(|cause| format!("the bag suggests no valid configuration; give one:\n{cause}"))?;
    let config = tune(config, Path::new(""), &setup.settings)?;
    if draft.places_lidars || config.lidars.values().all(|lidar| lidar.mount.is_some()) {
        return Ok(config);
    }
    outcome.warnings.push(format!(
        "obstacles are not evaluated: no transform joins a lidar to {:?}; give its `mount` in a \
         configuration",
        config.robot.frame
    ));
    Ok(config.without_envelope())
}
