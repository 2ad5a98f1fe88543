//! Loses and delays what is sent to the suite's nodes, their reports to each other included. It
//! wraps each node from outside, so the nodes are the ones that run on a robot.

use std::collections::VecDeque;

use fastrand::Rng;
use safety_base::{Core, Mono, Now, Outbox, Rejected};
use safety_suite::{Delivery, Node};

use crate::scenario::Network;

struct Distant {
    core: Box<dyn Core<Input = usize, Output = usize>>,
    network: Network,
    /// For each input, whether it is sent again until it arrives, and when its newest arrives.
    inputs: Vec<(bool, Mono)>,
    /// In the order of arrival.
    on_the_way: VecDeque<(Mono, usize, Vec<u8>)>,
    rng: Rng,
}

/// The same node at the far end of a network.
pub(crate) fn connect(node: Node, network: Network, rng: Rng) -> Node {
    if network.loss == 0.0 && network.delay == 0.0 {
        return node;
    }
    let inputs = node.inputs.iter().map(|input| (input.delivery == Delivery::Retained, Mono(0)));
    let (inputs, on_the_way) = (inputs.collect(), VecDeque::new());
    Node { core: Box::new(Distant { core: node.core, network, inputs, on_the_way, rng }), ..node }
}

impl Core for Distant {
    type Input = usize;
    type Output = usize;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<usize>,
    ) -> Result<(), Rejected> {
        let (is_kept, arrives) = &mut self.inputs[input];
        if *is_kept || self.rng.f64() >= self.network.loss {
            *arrives = (*arrives).max(now.mono + self.rng.f64() * self.network.delay);
            let place = self.on_the_way.partition_point(|(at, ..)| at <= arrives);
            self.on_the_way.insert(place, (*arrives, input, bytes.to_vec()));
        }
        Ok(())
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        let arrived = self.on_the_way.partition_point(|&(at, ..)| at <= now.mono);
        for (_, input, bytes) in self.on_the_way.drain(..arrived) {
            // The node's own checks report a rejected message.
            let _ = self.core.handle_message(input, &bytes, now, out);
        }
        if self.core.deadline() <= now.mono {
            self.core.handle_tick(now, out);
        }
    }

    fn deadline(&self) -> Mono {
        self.on_the_way.front().map_or(Mono(i64::MAX), |&(at, ..)| at).min(self.core.deadline())
    }

    fn handle_reset(&mut self, now: Now, out: &mut dyn Outbox<usize>) -> Result<String, String> {
        self.core.handle_reset(now, out)
    }
}
