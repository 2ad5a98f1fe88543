//! Executes nodes in one process, on recorded or simulated time. The same messages at the same
//! times always give the same output.

use std::collections::{BTreeMap, VecDeque};

use safety_base::{Now, Outbox, Peers, Rejected, Stamp};

use crate::{Delivery, Node, Output};

/// A topic's name in the root namespace, as the runner and bags have it.
pub fn absolute(topic: &str) -> String {
    if topic.starts_with('/') { topic.into() } else { format!("/{topic}") }
}

/// A message from one of the nodes.
#[derive(Clone, Copy, Debug)]
pub struct Published<'a> {
    /// When it was sent.
    pub time: Stamp,
    /// Its absolute topic.
    pub topic: &'a str,
    /// Its type.
    pub type_name: &'static str,
    /// Its CDR bytes.
    pub bytes: &'a [u8],
}

/// Nodes, joined by their topics with no delay.
pub struct Runner {
    /// In the root namespace.
    nodes: Vec<Node>,
    frozen: Vec<bool>,
    /// Each topic's nodes and their inputs.
    subscribers: BTreeMap<String, Vec<(usize, usize)>>,
    time: Stamp,
    /// The ROS time, where it is not `time`.
    clock: Option<Stamp>,
    mail: Mail,
}

/// Messages on their way, each with its node and output.
#[derive(Default)]
struct Mail {
    sender: usize,
    queue: VecDeque<(usize, usize, Vec<u8>)>,
    spare: Vec<Vec<u8>>,
}

impl Runner {
    /// Takes nodes that were made at `start`.
    pub fn new(mut nodes: Vec<Node>, start: Stamp) -> Self {
        let mut subscribers = BTreeMap::<_, Vec<_>>::new();
        for (index, node) in nodes.iter_mut().enumerate() {
            for (port, input) in node.inputs.iter_mut().enumerate() {
                input.topic = absolute(&input.topic);
                if input.delivery != Delivery::PeersOnly {
                    subscribers.entry(input.topic.clone()).or_default().push((index, port));
                }
            }
            node.outputs.iter_mut().for_each(|output| output.topic = absolute(&output.topic));
        }
        Self {
            frozen: vec![false; nodes.len()],
            nodes,
            subscribers,
            time: start,
            clock: None,
            mail: Mail::default(),
        }
    }

    /// The time that it has advanced to.
    pub fn time(&self) -> Stamp {
        self.time
    }

    /// Holds the ROS time here until the next call, as `/clock` does. Deadlines stay on its own time.
    pub fn set_clock(&mut self, ros: Stamp) {
        self.clock = Some(ros);
    }

    /// Both clocks, as the nodes read them.
    pub fn now(&self) -> Now {
        Now { ros: self.clock.unwrap_or(self.time), ..Now::at(self.time) }
    }

    /// The type that the nodes expect from outside on an absolute topic. It is `None` for one that
    /// they do not listen to, or that they publish themselves.
    pub fn expects(&self, topic: &str) -> Option<&'static str> {
        let &(node, port) = self.subscribers.get(topic)?.first()?;
        let own =
            self.nodes.iter().flat_map(|node| &node.outputs).any(|output| output.topic == topic);
        (!own).then_some(self.nodes[node].inputs[port].type_name)
    }

    /// Runs everything that is due before `to`, so that messages of one instant are judged together.
    /// The work grows with the time covered. Time never runs backwards.
    pub fn advance(&mut self, to: Stamp, mut observe: impl FnMut(Published<'_>)) {
        loop {
            self.route(&mut observe);
            let running = self.nodes.iter().enumerate().filter(|&(index, _)| !self.frozen[index]);
            let next =
                running.map(|(index, node)| (node.core.deadline().0.max(self.time.0), index)).min();
            let Some((due, index)) = next.filter(|&(due, _)| due < to.0) else { break };
            self.time = Stamp(due);
            self.mail.sender = index;
            let now = self.now();
            self.nodes[index].core.handle_tick(now, &mut self.mail);
        }
        self.time = self.time.max(to);
    }

    /// Delivers a message on an absolute topic now. It is rejected if any node rejects it.
    pub fn deliver(&mut self, topic: &str, bytes: &[u8]) -> Result<(), Rejected> {
        let now = self.now();
        let subscribers = self.subscribers.get(topic).map_or(&[][..], Vec::as_slice);
        deliver(&mut self.nodes, &self.frozen, subscribers, bytes, now, &mut self.mail)
    }

    /// Tells the nodes who else is on an absolute topic.
    pub fn set_peers(&mut self, topic: &str, peers: &Peers) {
        for Node { inputs, core, .. } in &mut self.nodes {
            for (port, _) in inputs.iter().enumerate().filter(|(_, input)| input.topic == topic) {
                core.handle_peers(port, peers);
            }
        }
    }

    /// Calls the reset service.
    pub fn reset(&mut self) -> Result<String, String> {
        let serves =
            |&index: &usize| self.nodes[index].reset_service.is_some() && !self.frozen[index];
        self.mail.sender = (0..self.nodes.len()).find(serves).ok_or("no node answers")?;
        let now = self.now();
        self.nodes[self.mail.sender].core.handle_reset(now, &mut self.mail)
    }

    /// Stops a node where it is, or lets it go on. What is sent to it meanwhile is lost.
    pub fn freeze(&mut self, name: &str, frozen: bool) {
        for (node, flag) in self.nodes.iter().zip(&mut self.frozen) {
            *flag = if node.name == name { frozen } else { *flag };
        }
    }

    fn route(&mut self, observe: &mut impl FnMut(Published<'_>)) {
        let now = self.now();
        while let Some((node, port, bytes)) = self.mail.queue.pop_front() {
            let Output { topic, type_name, .. } = &self.nodes[node].outputs[port];
            observe(Published { time: self.time, topic, type_name, bytes: &bytes });
            if let Some(subscribers) = self.subscribers.get(topic) {
                // The receiver's own checks report a rejected message.
                let _ = deliver(
                    &mut self.nodes,
                    &self.frozen,
                    subscribers,
                    &bytes,
                    now,
                    &mut self.mail,
                );
            }
            self.mail.spare.push(bytes);
        }
    }
}

fn deliver(
    nodes: &mut [Node],
    frozen: &[bool],
    subscribers: &[(usize, usize)],
    bytes: &[u8],
    now: Now,
    mail: &mut Mail,
) -> Result<(), Rejected> {
    let mut outcome = Ok(());
    for &(node, port) in subscribers.iter().filter(|&&(node, _)| !frozen[node]) {
        mail.sender = node;
        outcome = outcome.and(nodes[node].core.handle_message(port, bytes, now, mail));
    }
    outcome
}

impl Outbox<usize> for Mail {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        let mut copy = self.spare.pop().unwrap_or_default();
        bytes.clone_into(&mut copy);
        self.queue.push_back((self.sender, output, copy));
    }
}
