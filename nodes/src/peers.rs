//! Watches who else is on each input's topic, away from the core's thread.

use std::time::Duration;

use anyhow::Result;
use safety_base::Peers;
use safety_suite::{Delivery, Node};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::graph::{Endpoint, Graph, Side};

/// The first best-effort publisher among reliable ones is unheard for up to this long.
const PERIOD: Duration = Duration::from_millis(100);
/// An unchanged graph is reported again after this many periods.
const REPEAT_AFTER: u64 = 5;
/// A killed node stays in the graph for its lease, 20 s in Fast DDS. A publisher with our name that
/// stays longer than this is no predecessor but a second suite.
const GHOST_LIFETIME: Duration = Duration::from_secs(25);

/// What the graph shows of one input.
#[derive(Clone, PartialEq)]
pub struct Report {
    pub peers: Peers,
    /// There are publishers, and all of them are reliable.
    pub all_reliable: bool,
}

/// A report for each input, in order.
pub type Reports = watch::Receiver<Vec<Report>>;

struct Topic {
    name: String,
    type_name: &'static str,
    /// The topic is an output, so its subscribers have to match too.
    with_subscribers: bool,
    own_publishers: usize,
    /// How long there have been more publishers with our name than we have.
    namesake_for: Duration,
}

/// Starts watching, until `stop`.
pub fn watch(
    graph: Graph,
    own_name: String,
    node: &Node,
    stop: &CancellationToken,
) -> Result<(JoinHandle<()>, Reports)> {
    let outputs = node.outputs.iter().map(|output| graph.resolve(&output.topic));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    let mut topics = Vec::new();
    for input in &node.inputs {
        let name = graph.resolve(&input.topic)?;
        topics.push(Topic {
            own_publishers: outputs.iter().filter(|output| **output == name).count(),
            name,
            type_name: input.type_name,
            with_subscribers: matches!(input.delivery, Delivery::PeersOnly),
            namesake_for: Duration::ZERO,
        });
    }

    let (sender, reports) = watch::channel(Vec::new());
    let stop = stop.clone();
    let task = tokio::task::spawn_blocking(move || {
        for round in (0u64..).take_while(|_| !stop.is_cancelled()) {
            std::thread::sleep(PERIOD);
            let seen = topics.iter_mut().map(|topic| topic.look(&graph, &own_name));
            let repeat = round % REPEAT_AFTER == 0;
            match seen.collect::<Result<Vec<_>>>() {
                Ok(seen) if repeat || seen != *sender.borrow() => drop(sender.send_replace(seen)),
                Err(error) if repeat => tracing::warn!("cannot read the ROS graph: {error}"),
                _ => {}
            }
        }
    });
    Ok((task, reports))
}

impl Topic {
    fn look(&mut self, graph: &Graph, own_name: &str) -> Result<Report> {
        let mut publishers = graph.endpoints(&self.name, Side::Publishers)?;
        let all_reliable = !publishers.is_empty() && publishers.iter().all(Endpoint::is_reliable);
        let is_own = |endpoint: &mut Endpoint| endpoint.node.as_deref() == Some(own_name);
        let own: Vec<_> = publishers.extract_if(.., is_own).collect();

        let has_namesake = own.len() > self.own_publishers;
        self.namesake_for = if has_namesake { self.namesake_for + PERIOD } else { Duration::ZERO };
        let mut names: Vec<_> = publishers.iter().filter_map(|other| other.node.clone()).collect();
        if self.namesake_for > GHOST_LIFETIME {
            names.push(own_name.into());
        }
        names.sort();
        names.dedup();

        // Our subscriptions accept any QoS, so a publisher can differ only in type.
        let mut incompatible =
            publishers.iter().find_map(|other| self.mismatch(other, "publishes"));
        if self.with_subscribers && incompatible.is_none() {
            let subscribers = graph.endpoints(&self.name, Side::Subscribers)?;
            incompatible = subscribers.iter().find_map(|other| {
                self.mismatch(other, "subscribes to").or_else(|| {
                    let conflict = own.first()?.qos_conflict(other)?;
                    Some(format!("{} asks for another QoS: {conflict}", other.node.as_ref()?))
                })
            });
        }
        Ok(Report { peers: Peers { publishers: names, incompatible }, all_reliable })
    }

    fn mismatch(&self, other: &Endpoint, verb: &str) -> Option<String> {
        let (node, theirs, ours) = (other.node.as_ref()?, &other.type_name, self.type_name);
        (theirs != ours).then(|| format!("{node} {verb} {theirs}, and the suite is set for {ours}"))
    }
}
