//! Protects a node's own input and output in its own process. That leaves no unprotected hop, and
//! adds no delay and no second writer.

use std::fmt;

use safety_base::{Core, Level, Mono, Now, Outbox, Peers, Rejected, Stamp};
use safety_e2e::Link;
use safety_monitors::e2e::{Inlet, Outlet, intact_message};
use safety_wire::{Message, Protected};

use crate::{Delivery, Node, absolute};

/// Which of a protected topic's messages a core is given.
pub(super) enum Admit {
    /// Every intact one.
    Intact(Link),
    /// The valid ones, and any intact one of which the function says that it can only stop the robot.
    Valid(Box<Inlet>, fn(&[u8]) -> bool),
}

/// A core that never sees the protection on its topics.
struct Guarded {
    core: Box<dyn Core<Input = usize, Output = usize>>,
    input: Option<(usize, Admit)>,
    output: Option<(usize, Outlet)>,
}

struct Sealing<'a> {
    output: &'a mut Option<(usize, Outlet)>,
    now: Stamp,
    out: &'a mut dyn Outbox<usize>,
}

/// The same node with one of its inputs and one of its outputs protected, each by its topic.
pub(super) fn guard(
    mut node: Node,
    input: Option<(&str, Admit)>,
    output: Option<(&str, Outlet)>,
) -> Node {
    let input = input.and_then(|(topic, admit)| Some((retype(&mut node, topic)?, admit)));
    let output = output.and_then(|(topic, outlet)| {
        let port = node.outputs.iter().position(|it| absolute(&it.topic) == absolute(topic))?;
        node.outputs[port].type_name = Protected::TYPE;
        retype(&mut node, topic);
        Some((port, outlet))
    });
    if input.is_none() && output.is_none() {
        return node;
    }
    Node { core: Box::new(Guarded { core: node.core, input, output }), ..node }
}

/// Makes the input on a topic a protected one, and returns its number.
fn retype(node: &mut Node, topic: &str) -> Option<usize> {
    let port = node.inputs.iter().position(|it| absolute(&it.topic) == absolute(topic))?;
    let input = &mut node.inputs[port];
    input.type_name = Protected::TYPE;
    // The counter must see each message, and only once.
    if input.delivery != Delivery::PeersOnly {
        input.delivery = Delivery::All;
    }
    Some(port)
}

impl Admit {
    fn message<'a>(&mut self, bytes: &'a [u8], now: Now) -> Result<Option<&'a [u8]>, Rejected> {
        match self {
            Self::Intact(link) => intact_message(link, bytes).map(Some),
            Self::Valid(inlet, stops) => match inlet.receive(bytes, now) {
                Ok(Some(valid)) => Ok(Some(valid)),
                withheld => match intact_message(inlet.link(), bytes) {
                    Ok(intact) if stops(intact) => Ok(Some(intact)),
                    _ => withheld,
                },
            },
        }
    }
}

impl Core for Guarded {
    type Input = usize;
    type Output = usize;

    fn handle_message(
        &mut self,
        input: usize,
        bytes: &[u8],
        now: Now,
        out: &mut dyn Outbox<usize>,
    ) -> Result<(), Rejected> {
        let bytes = match &mut self.input {
            Some((port, admit)) if *port == input => admit.message(bytes, now)?,
            _ => Some(bytes),
        };
        let mut out = Sealing { output: &mut self.output, now: now.ros, out };
        bytes.map_or(Ok(()), |bytes| self.core.handle_message(input, bytes, now, &mut out))
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        self.core.handle_tick(now, &mut Sealing { output: &mut self.output, now: now.ros, out });
    }

    fn deadline(&self) -> Mono {
        self.core.deadline()
    }

    fn is_healthy(&self, now: Mono) -> bool {
        self.core.is_healthy(now)
    }

    fn handle_peers(&mut self, input: usize, peers: &Peers) {
        self.core.handle_peers(input, peers);
    }

    fn handle_reset(&mut self, now: Now, out: &mut dyn Outbox<usize>) -> Result<String, String> {
        self.core.handle_reset(now, &mut Sealing { output: &mut self.output, now: now.ros, out })
    }

    fn handle_shutdown(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        let mut out = Sealing { output: &mut self.output, now: now.ros, out };
        self.core.handle_shutdown(now, &mut out);
    }
}

impl Outbox<usize> for Sealing<'_> {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        let Some((_, outlet)) = self.output.as_mut().filter(|(port, _)| *port == output) else {
            return self.out.publish(output, bytes);
        };
        match outlet.protect(bytes, self.now) {
            Ok(Some(protected)) => self.out.publish(output, protected),
            Ok(None) => {}
            Err(why) => self.out.log(Level::Bad, format_args!("cannot protect a message: {why}")),
        }
    }

    fn log(&mut self, level: Level, text: fmt::Arguments<'_>) {
        self.out.log(level, text);
    }

    fn store_latch(&mut self, cause: Option<&str>) {
        self.out.store_latch(cause);
    }
}
