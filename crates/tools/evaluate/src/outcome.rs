//! What a replay comes to. These fields are the JSON documents of `safety replay`.

use safety_bag::Topic;
use safety_base::Rejected;
use safety_suite::Summary;
use serde::{Deserialize, Serialize};

use crate::{Baseline, Detection, Score};

/// One bag's replay.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Whether all of the bag could be read.
    pub complete: bool,
    /// Why nothing was evaluated. With an error, an empty list of stops says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Seconds from the bag's first message at which the duration starts.
    pub from_s: f64,
    /// The duration, the time slowed and the stops.
    #[serde(flatten)]
    pub summary: Summary,
    /// How far the robot drove, by its odometry.
    pub driven_m: Option<f64>,
    /// How the stops agree with the expected ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    /// The faults that were put in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub injected: Vec<Detection>,
    /// What another configuration did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
    /// Every topic in the bag.
    pub topics: Vec<TopicCount>,
    /// Where the configuration came from.
    pub configuration: Option<Origin>,
    /// Its text.
    #[serde(skip)]
    pub configuration_text: String,
    /// The keys that were changed in it, each as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// Whether a latch lasted until a recorded reset, and not only as long as its cause.
    pub recorded_resets: bool,
    /// What was taken as the planner's command.
    pub command: Option<CommandSource>,
    /// What was inferred or assumed in place of a configuration.
    pub assumptions: Vec<String>,
    /// What was missing, left out or not evaluated.
    pub warnings: Vec<String>,
    /// What could not be read.
    pub damage: Vec<String>,
}

/// One topic, and what became of its messages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TopicCount {
    /// As recorded.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// How many the bag holds.
    pub messages: u64,
    /// How many could not be used.
    pub rejected: u64,
    /// Why the first of those could not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_rejection: Option<String>,
    /// Whether the suite was given them.
    pub used: bool,
}

/// Where a replay's configuration came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The user named it.
    Given,
    /// The suite published it while the bag was recorded.
    Recorded,
    /// It was inferred from the bag's messages.
    Inferred,
}

/// The topic that a replay takes as the planner's command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "from", content = "topic", rename_all = "lowercase")]
pub enum CommandSource {
    /// The recorded input.
    Input(String),
    /// The recorded output.
    Output(String),
    /// The measured velocity.
    Odometry(String),
    /// A simulated planner's, in a closed loop.
    Simulated(String),
}

/// An outcome with its bag's name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BagOutcome<T = Outcome> {
    /// The path as it was given.
    pub bag: String,
    /// The outcome, or a part of it.
    #[serde(flatten)]
    pub outcome: T,
}

impl Outcome {
    /// That of a bag of which nothing is known.
    pub(crate) fn failed(why: impl ToString) -> Self {
        Self { error: Some(why.to_string()), ..Self::default() }
    }
}

impl From<&Topic> for TopicCount {
    fn from(Topic { name, type_name, messages, .. }: &Topic) -> Self {
        Self {
            name: name.clone(),
            type_name: type_name.clone(),
            messages: *messages,
            rejected: 0,
            first_rejection: None,
            used: false,
        }
    }
}

impl TopicCount {
    pub(crate) fn reject(&mut self, reason: Rejected) {
        self.rejected += 1;
        self.first_rejection.get_or_insert(reason.0);
    }
}
