//! Gives a core's typed inputs and outputs the numbers that drivers know them by.

use std::fmt;

use safety_base::{Core, Level, Mono, Now, Outbox, Peers, Rejected};

use crate::{Input, Node, Output};

struct Numbered<C: Core> {
    core: C,
    inputs: Vec<C::Input>,
    outputs: Vec<C::Output>,
}

/// Drops what is published on an output that is not wired.
struct Numbering<'a, O>(&'a [O], &'a mut dyn Outbox<usize>);

impl Node {
    /// A node that runs `core`, with a topic for each of its inputs and outputs that is in use.
    pub fn new<C: Core<Output: PartialEq> + 'static>(
        name: &'static str,
        core: C,
        inputs: Vec<(C::Input, Input)>,
        outputs: Vec<(C::Output, Output)>,
    ) -> Self {
        let (input_ports, inputs) = inputs.into_iter().unzip();
        let (output_ports, outputs) = outputs.into_iter().unzip();
        let core = Box::new(Numbered { core, inputs: input_ports, outputs: output_ports });
        Self { name, inputs, outputs, reset_service: None, core }
    }
}

impl<C: Core<Output: PartialEq>> Core for Numbered<C> {
    type Input = usize;
    type Output = usize;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<usize>,
    ) -> Result<(), Rejected> {
        self.core.handle_message(self.inputs[input], bytes, now, &mut Numbering(&self.outputs, out))
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        self.core.handle_tick(now, &mut Numbering(&self.outputs, out));
    }

    fn deadline(&self) -> Mono {
        self.core.deadline()
    }

    fn is_healthy(&self, now: Mono) -> bool {
        self.core.is_healthy(now)
    }

    fn handle_peers(&mut self, input: usize, peers: &Peers) {
        self.core.handle_peers(self.inputs[input], peers);
    }

    fn handle_reset(&mut self, now: Now, out: &mut dyn Outbox<usize>) -> Result<String, String> {
        self.core.handle_reset(now, &mut Numbering(&self.outputs, out))
    }

    fn handle_shutdown(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        self.core.handle_shutdown(now, &mut Numbering(&self.outputs, out));
    }
}

impl<O: PartialEq> Outbox<O> for Numbering<'_, O> {
    fn publish(&mut self, output: O, bytes: &[u8]) {
        if let Some(index) = self.0.iter().position(|wired| *wired == output) {
            self.1.publish(index, bytes);
        }
    }

    fn log(&mut self, level: Level, text: fmt::Arguments<'_>) {
        self.1.log(level, text);
    }

    fn store_latch(&mut self, cause: Option<&str>) {
        self.1.store_latch(cause);
    }
}
