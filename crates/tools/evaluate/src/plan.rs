//! Settles which configuration a replay runs: the user's, the one in the bag, or an inferred one.

use std::borrow::Cow;
use std::path::Path;

use safety_bag::Bag;
use safety_suite::{CONFIG_TOPIC, Config, absolute};
use safety_wire::{Message, Text};

use crate::infer::{self, Purpose};
use crate::{Origin, Outcome};

/// A configuration, and the namespace that its relative topics are in.
pub(crate) struct Plan<'a> {
    pub config: Cow<'a, Config>,
    pub namespace: String,
}

/// Notes in `outcome` what was chosen and assumed. `folder` is where rule files are looked for.
pub(crate) fn settle<'a>(
    bag: &Bag,
    folder: &Path,
    given: Option<&'a Config>,
    outcome: &mut Outcome,
) -> Result<Plan<'a>, String> {
    let suite = bag.topics().iter().enumerate().find_map(|(index, topic)| {
        let namespace = absolute(&topic.name).strip_suffix(&absolute(CONFIG_TOPIC))?.to_owned();
        (topic.type_name == Text::TYPE && topic.messages > 0).then_some((index, namespace))
    });
    let topic = suite.as_ref().filter(|_| given.is_none()).map(|&(topic, _)| topic);
    let recorded = topic.and_then(|topic| recorded(bag, topic, folder, &mut outcome.warnings));
    let (origin, config) = match (given, recorded) {
        (Some(config), _) => (Origin::Given, Cow::Borrowed(config)),
        (None, Some(config)) => (Origin::Recorded, Cow::Owned(config)),
        (None, None) => (Origin::Inferred, Cow::Owned(inferred(bag, outcome)?)),
    };
    outcome.configuration = Some(origin);
    outcome.configuration_text = config.text().into();
    Ok(Plan { config, namespace: suite.unwrap_or_default().1 })
}

fn recorded(bag: &Bag, topic: usize, folder: &Path, warnings: &mut Vec<String>) -> Option<Config> {
    let name = &bag.topics()[topic].name;
    let mut messages = bag.messages(|index| index == topic);
    let first = messages.next_message()?.bytes.to_vec();
    let config = Text::decode(&first).map_err(|cause| cause.to_string()).and_then(|Text(text)| {
        Config::parse(text, &folder.join("(recorded)")).map_err(|cause| cause.to_string())
    });
    let config = config.map_err(|cause| {
        warnings.push(format!("the configuration on {name} cannot be used: {cause}"));
    });
    let config = config.ok()?;
    while let Some(later) = messages.next_message() {
        if Text::decode(later.bytes) != Ok(Text(config.text())) {
            warnings.push(format!("{name} changes during the bag; the first one is used"));
            break;
        }
    }
    Some(config)
}

fn inferred(bag: &Bag, outcome: &mut Outcome) -> Result<Config, String> {
    let draft = infer::draft(bag, Purpose::Replay, &mut outcome.topics);
    outcome.warnings.extend(draft.left_out);
    if !draft.has_sensors {
        return Err(infer::NO_SENSORS.into());
    }
    outcome.assumptions = draft.assumptions;
    let config = Config::parse_partial(&draft.configuration, Path::new("(inferred)"))
        .map_err(|cause| format!("the bag suggests no valid configuration; give one:\n{cause}"))?;
    if draft.places_lidars {
        return Ok(config);
    }
    outcome.warnings.push(format!(
        "obstacles are not evaluated: no transform joins a lidar to {:?}; give its `mount` in a \
         configuration",
        config.robot.frame
    ));
    Ok(config.without_envelope())
}
