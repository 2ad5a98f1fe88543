//! What was seen on the ROS graph.

use std::collections::BTreeMap;

use safety_base::Now;

/// A few seconds of a ROS graph.
#[derive(Debug, Default)]
pub struct Survey {
    /// The suite's namespace, without a closing slash.
    pub namespace: String,
    /// Whether the suite is in shadow mode.
    pub shadow: bool,
    /// Whether it takes its time from `/clock`.
    pub use_sim_time: bool,
    /// Every topic, by its full name.
    pub topics: BTreeMap<String, Topic>,
    /// For how many seconds messages were gathered.
    pub seconds: f64,
    /// By node, the parameters of those that subscribe to the output. A flag is 0 or 1.
    pub parameters: BTreeMap<String, BTreeMap<String, f64>>,
}

/// Who is on a topic, and what was said.
#[derive(Debug, Default)]
pub struct Topic {
    /// Its publishers.
    pub publishers: Vec<Endpoint>,
    /// Its subscribers, without the doctor.
    pub subscribers: Vec<Endpoint>,
    /// Its messages, if the suite listens to it.
    pub messages: Vec<Heard>,
}

/// A publisher or a subscriber.
#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    /// Its node's full name.
    pub node: String,
    /// Its message type.
    pub type_name: String,
    /// Whether its QoS is reliable.
    pub reliable: bool,
    /// Whether its QoS is transient local.
    pub retained: bool,
}

/// One message.
#[derive(Clone, Debug)]
pub struct Heard {
    /// When it came, by the suite's clocks.
    pub at: Now,
    /// Its CDR bytes.
    pub bytes: Vec<u8>,
}

static UNUSED: Topic =
    Topic { publishers: Vec::new(), subscribers: Vec::new(), messages: Vec::new() };

impl Survey {
    /// The full name of a topic or node of the suite's.
    pub fn resolve(&self, name: &str) -> String {
        if name.starts_with('/') { name.into() } else { format!("{}/{name}", self.namespace) }
    }

    /// The nodes that take the messages of one of the suite's topics, other than the suite's own.
    pub fn listeners(&self, topic: &str) -> impl Iterator<Item = &Endpoint> {
        self.topic(topic).subscribers.iter().filter(|endpoint| !self.is_ours(endpoint))
    }

    pub(super) fn topic(&self, name: &str) -> &Topic {
        self.topics.get(&self.resolve(name)).unwrap_or(&UNUSED)
    }

    pub(super) fn is_ours(&self, endpoint: &Endpoint) -> bool {
        let beside = [crate::black_box::NAME, crate::speed_limit::NAME];
        safety_suite::NODES.iter().chain(&beside).any(|name| self.resolve(name) == endpoint.node)
    }

    /// The topic whose name is most like this one's, among those that fit.
    pub(super) fn nearest(&self, topic: &str, fits: impl Fn(&Topic) -> bool) -> Option<&str> {
        let wanted = self.resolve(topic);
        let others = self.topics.iter().filter(|(name, topic)| **name != wanted && fits(topic));
        let likeness = |name: &str| strsim::sorensen_dice(name, &wanted);
        others.map(|(name, _)| &**name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    }
}
