//! What a replay comes to. These fields are the JSON documents of `safety replay`.

use safety_bag::Topic;
use safety_base::Rejected;
use safety_suite::{Stop, Summary};
use serde::Serialize;

/// One bag's replay.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// Whether all of the bag could be read.
    pub complete: bool,
    /// Why nothing was evaluated. With an error, an empty list of stops says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The duration, the time slowed and the stops.
    #[serde(flatten)]
    pub summary: Summary,
    /// Every topic in the bag.
    pub topics: Vec<TopicCount>,
    /// Where the configuration came from.
    pub configuration: Option<Origin>,
    /// Its text.
    #[serde(skip)]
    pub configuration_text: String,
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
#[derive(Clone, Debug, Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "from", content = "topic", rename_all = "lowercase")]
pub enum CommandSource {
    /// The recorded input.
    Input(String),
    /// The recorded output.
    Output(String),
    /// The measured velocity.
    Odometry(String),
}

/// An outcome with its bag's name.
#[derive(Clone, Debug, Serialize)]
pub struct BagOutcome<T = Outcome> {
    /// The path as it was given.
    pub bag: String,
    /// The outcome, or a part of it.
    #[serde(flatten)]
    pub outcome: T,
}

/// Several bags' replays, with the fields of one as totals.
#[derive(Debug, Serialize)]
pub struct Fleet<'a> {
    complete: bool,
    duration_s: f64,
    slow_s: f64,
    stops: Vec<BagOutcome<&'a Stop>>,
    topics: Vec<BagOutcome<&'a TopicCount>>,
    pub(crate) bags: &'a [BagOutcome],
}

impl<'a> Fleet<'a> {
    /// Adds up the outcomes. The time of a bag that was not evaluated does not count.
    pub fn of(bags: &'a [BagOutcome]) -> Self {
        fn named<'a, T>(
            bags: &'a [BagOutcome],
            parts: fn(&Outcome) -> &[T],
        ) -> Vec<BagOutcome<&'a T>> {
            let of = |BagOutcome { bag, outcome }: &'a BagOutcome| {
                parts(outcome).iter().map(|outcome| BagOutcome { bag: bag.clone(), outcome })
            };
            bags.iter().flat_map(of).collect()
        }
        let total = |of: fn(&Summary) -> f64| {
            let evaluated = bags.iter().filter(|bag| bag.outcome.error.is_none());
            let add = |sum: f64, bag: &BagOutcome| sum + (of(&bag.outcome.summary) * 1e3).round();
            evaluated.fold(0.0, add) / 1e3
        };
        Self {
            complete: bags.iter().all(|bag| bag.outcome.complete),
            duration_s: total(|summary| summary.duration_s),
            slow_s: total(|summary| summary.slow_s),
            stops: named(bags, |outcome| &outcome.summary.stops),
            topics: named(bags, |outcome| &outcome.topics),
            bags,
        }
    }

    pub(crate) fn summary(&self) -> Summary {
        let stops = self.stops.iter().map(|stop| stop.outcome.clone()).collect();
        Summary { duration_s: self.duration_s, slow_s: self.slow_s, stops }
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
