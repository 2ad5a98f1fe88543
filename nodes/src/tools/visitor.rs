//! A node that publishes nothing: it reads the graph, gathers messages and asks for parameters.
#![expect(clippy::disallowed_methods, reason = "it waits for real time to pass")]

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::FutureExt;
use r2r::rcl_interfaces::msg::ParameterValue;
use r2r::rcl_interfaces::srv::{GetParameters, ListParameters};
use r2r::{QosProfile, WrappedServiceTypeSupport};
use safety_onboard::doctor::{Endpoint, Heard, Topic};
use safety_suite::Input;

use crate::clocks::Clocks;
use crate::graph::{Graph, Side};
use crate::inbox::Inbox;

const SPIN: Duration = Duration::from_millis(20);
/// Fast DDS repeats a lost announcement after 3 s, and a lost list of topics after 1 s. Before that,
/// what is missing from the graph may only be late.
const DISCOVERY: Duration = Duration::from_millis(4200);
/// How long a service has to be found, and to answer.
const PATIENCE: Duration = Duration::from_secs(1);
/// A request or its reply is lost if it is sent before the other side has discovered us.
const TRIES: usize = 3;
/// Gathering ends early at this many bytes.
const MOST_BYTES: usize = 1 << 30;

pub struct Visitor {
    pub ros: r2r::Node,
    graph: Graph,
    name: &'static str,
}

impl Visitor {
    /// Joins the graph, and waits until it has learnt who is there.
    pub fn join(name: &'static str) -> Result<Self> {
        let graph = Graph::join(&format!("_{name}_graph"))?;
        let ros = r2r::Node::create(r2r::Context::create()?, &format!("_safety_{name}"), "")?;
        crate::transport::widen()?;
        std::thread::sleep(DISCOVERY);
        Ok(Self { ros, graph, name })
    }

    /// Every topic, with everyone on it but this tool.
    pub fn topics(&self) -> Result<BTreeMap<String, Topic>> {
        let own = format!("/_safety_{}", self.name);
        let side = |name: &str, side| -> Result<Vec<Endpoint>> {
            let found = self.graph.endpoints(name, side)?.into_iter().map(|endpoint| Endpoint {
                reliable: endpoint.is_reliable(),
                retained: endpoint.is_retained(),
                node: endpoint.node.unwrap_or("a node".into()),
                type_name: endpoint.type_name,
            });
            Ok(found.filter(|endpoint| !endpoint.node.ends_with(&own)).collect())
        };
        let topic = |name: String| {
            let (publishers, subscribers) =
                (side(&name, Side::Publishers)?, side(&name, Side::Subscribers)?);
            Ok((name, Topic { publishers, subscribers, messages: Vec::new() }))
        };
        self.graph.topics()?.into_iter().map(topic).collect()
    }

    /// Each input's messages for some seconds, or until there are `enough` in all.
    pub fn listen(
        &mut self,
        inputs: &[Input],
        clocks: &mut Clocks,
        seconds: f64,
        enough: usize,
    ) -> Result<Vec<Vec<Heard>>> {
        let inboxes = inputs.iter().map(|input| Inbox::new(&mut self.ros, input.clone()));
        let mut inboxes = inboxes.collect::<Result<Vec<_>>>()?;
        let mut heard = vec![Vec::new(); inputs.len()];
        let (start, mut count, mut size) = (Instant::now(), 0, 0);
        while start.elapsed().as_secs_f64() < seconds && count < enough && size < MOST_BYTES {
            self.spin();
            let at = clocks.now()?;
            for (inbox, heard) in inboxes.iter_mut().zip(&mut heard) {
                inbox.collect(at.mono);
                while let Some(bytes) = inbox.pop() {
                    (count, size) = (count + 1, size + bytes.len());
                    heard.push(Heard { at, bytes });
                }
            }
        }
        Ok(heard)
    }

    /// Those of a node's parameters that are wanted; none if it does not answer.
    pub fn parameters(
        &mut self,
        node: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> BTreeMap<String, ParameterValue> {
        let list = format!("{node}/list_parameters");
        let listed = self.call::<ListParameters::Service>(&list, &Default::default());
        // rclcpp gives no value at all if one name is unknown.
        let mut names = listed.map(|reply| reply.result.names).unwrap_or_default();
        names.retain(|name| is_wanted(name));
        if names.is_empty() {
            return BTreeMap::new();
        }
        let request = GetParameters::Request { names };
        let got = self.call::<GetParameters::Service>(&format!("{node}/get_parameters"), &request);
        request.names.into_iter().zip(got.map(|reply| reply.values).unwrap_or_default()).collect()
    }

    fn call<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        service: &str,
        request: &S::Request,
    ) -> Option<S::Response> {
        let client = self.ros.create_client::<S>(service, QosProfile::services_default()).ok()?;
        self.wait(r2r::Node::is_available(&client).ok()?)?.ok()?;
        (0..TRIES).find_map(|_| self.wait(client.request(request).ok()?)?.ok())
    }

    fn wait<T>(&mut self, future: impl Future<Output = T>) -> Option<T> {
        let (start, mut future) = (Instant::now(), pin!(future));
        while start.elapsed() < PATIENCE {
            self.spin();
            if let Some(value) = future.as_mut().now_or_never() {
                return Some(value);
            }
        }
        None
    }

    fn spin(&mut self) {
        self.ros.spin_once(SPIN);
    }
}
