//! Records what the suite heard and said, as bags that `safety replay` reads.
//!
//! The core only queues messages. A thread of its own writes them, so that a slow disk loses none
//! until the memory limit is reached.

mod recorder;
mod shelf;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use safety_base::{Core, Level, Mono, Now, Outbox, Rejected};
use safety_suite::{Config, Delivery, Input, Node, Start, absolute, wire};
use safety_wire::{Diagnostics, Message, Mode, Protected, SuiteState};

use self::recorder::Recorder;
use self::shelf::Shelf;

/// The node's name.
pub const NAME: &str = "black_box";
const MEGABYTE: f64 = 1e6;
const TICK: f64 = 0.25;
/// Seconds without a state after which `decision` has stopped the robot by dying.
const SILENCE: f64 = 0.5;
/// What a message takes beside its bytes, in memory and in a file.
const OVERHEAD: usize = 96;

/// One message. It counts against the memory limit for as long as it exists.
struct Entry {
    topic: usize,
    at: Now,
    bytes: Vec<u8>,
    held: Arc<AtomicUsize>,
}

enum Event {
    Message(Entry),
    /// A stop began, for this cause.
    Stop(String, Now),
    Tick(Now),
}

struct BlackBox {
    state_topic: usize,
    /// The newest state's mode and cause, and when it came.
    state: Option<((Mode, String), Mono)>,
    held: Arc<AtomicUsize>,
    memory: usize,
    dropped: u64,
    deadline: Mono,
    writer: Option<(Sender<Event>, JoinHandle<()>)>,
}

/// The node for a configuration. It keeps its recordings in `folder`.
pub fn node(config: &Config, folder: PathBuf, now: Now) -> Node {
    let (topics, settings) = (topics(config), &config.black_box);
    let memory = (settings.memory_mb * MEGABYTE) as usize;
    let shelf = Shelf::new(folder, (settings.quota_mb * MEGABYTE) as u64);
    // The rest is for what arrives while the disk is busy.
    let recorder = Recorder::new(settings.clone(), topics.clone(), shelf, memory / 4 * 3);
    let (events, queue) = mpsc::channel();
    let core = BlackBox {
        state_topic: topics.iter().position(|t| t.type_name == SuiteState::TYPE).unwrap_or(0),
        state: None,
        held: Arc::default(),
        memory,
        dropped: 0,
        deadline: now.mono,
        writer: Some((events, thread::spawn(move || recorder.run(queue)))),
    };
    Node::new(NAME, core, topics.into_iter().enumerate().collect(), Vec::new())
}

/// All that the suite listens to, and what it tells the world.
fn topics(config: &Config) -> Vec<Input> {
    let mut topics: Vec<Input> = Vec::new();
    for node in wire(config, &Start::default()) {
        let heard = node.inputs.into_iter();
        let heard = heard.map(|i| (i.topic, i.type_name, i.delivery == Delivery::Retained));
        let said = node.outputs.into_iter().map(|o| (o.topic, o.type_name, o.retained));
        for (topic, type_name, retained) in heard.chain(said) {
            let is_link = type_name == Protected::TYPE && topic.starts_with("safety/link/");
            let is_new = topics.iter().all(|known| absolute(&known.topic) != absolute(&topic));
            // Diagnostics repeat the state, and all of the robot's nodes share their topic.
            if is_new && !is_link && type_name != Diagnostics::TYPE {
                let delivery = if retained { Delivery::Retained } else { Delivery::All };
                topics.push(Input { topic, type_name, delivery });
            }
        }
    }
    topics
}

impl Entry {
    fn size(&self) -> usize {
        self.bytes.len() + OVERHEAD
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.held.fetch_sub(self.size(), Relaxed);
    }
}

impl BlackBox {
    fn send(&self, event: Event) {
        // The writer ends only by a panic, which has been printed.
        drop(self.writer.as_ref().map(|(events, _)| events.send(event)));
    }

    fn follow(&mut self, state: &SuiteState, now: Now) {
        if state.check == "shutdown" {
            self.state = None;
            return;
        }
        let cause = match state.mode {
            Mode::Override => state.mode.name().into(),
            _ => format!("{}.{}", state.source, state.check),
        };
        let said = (state.mode, cause);
        let is_new = self.state.as_ref().is_none_or(|(before, _)| *before != said);
        if is_new && matches!(state.mode, Mode::Stop | Mode::Latched | Mode::Override) {
            self.send(Event::Stop(said.1.clone(), now));
        }
        self.state = Some((said, now.mono));
    }
}

impl Core for BlackBox {
    type Input = usize;
    type Output = ();

    fn handle_message(
        &mut self,
        topic: usize,
        bytes: &[u8],
        at: Now,
        _out: &mut dyn Outbox<()>,
    ) -> Result<(), Rejected> {
        let size = bytes.len() + OVERHEAD;
        if self.held.load(Relaxed) + size <= self.memory {
            self.held.fetch_add(size, Relaxed);
            let held = self.held.clone();
            self.send(Event::Message(Entry { topic, at, bytes: bytes.into(), held }));
        } else {
            self.dropped += 1;
        }
        if topic == self.state_topic {
            self.follow(&SuiteState::decode(bytes)?, at);
        }
        Ok(())
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<()>) {
        // After a pause of our own, the states may still be on their way.
        if let Some((_, heard)) = self.state.as_mut().filter(|_| now.mono - self.deadline > TICK) {
            *heard = now.mono;
        }
        if self.state.take_if(|(_, heard)| now.mono - *heard > SILENCE).is_some() {
            self.send(Event::Stop("decision.silent".into(), now));
        }
        self.send(Event::Tick(now));
        if let dropped @ 1.. = std::mem::take(&mut self.dropped) {
            out.log(Level::Warn, format_args!("the disk is too slow: {dropped} messages are lost"));
        }
        self.deadline = now.mono + TICK;
    }

    fn deadline(&self) -> Mono {
        self.deadline
    }
}

/// Waits until the open clip is whole.
impl Drop for BlackBox {
    fn drop(&mut self) {
        if let Some((events, thread)) = self.writer.take() {
            drop(events);
            // A panic there has been printed already.
            drop(thread.join());
        }
    }
}
