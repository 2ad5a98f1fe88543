//! Keeps the last seconds in memory, and writes them out as a clip when a stop begins.

use std::collections::VecDeque;
use std::error::Error;
use std::path::PathBuf;

use safety_bag::{BagWriter, TopicId};
use safety_base::{Mono, Now, Stamp};
use safety_suite::config::{BlackBox, Record};
use safety_suite::{Delivery, Input};
use safety_wire::{Message, Transforms};

use super::shelf::Shelf;
use super::{Entry, Event};

/// Seconds after which a clip is closed, and the next begun.
const LONGEST_CLIP: f64 = 600.0;
/// Seconds for which the disk is left alone after it has failed.
const RETRY_AFTER: f64 = 5.0;
/// A ROS clock that goes back by more seconds than this begins a new clip, since a bag is read in
/// the order of its times.
const STEP_BACK: f64 = 0.1;
/// Each publisher of static transforms sends its own message.
const MOST_CARRIED: usize = 64;

const NICENESS: i32 = 5;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(super) struct Recorder {
    settings: BlackBox,
    topics: Vec<Input>,
    shelf: Shelf,
    /// What has not been written, and its size.
    ring: VecDeque<Entry>,
    ring_size: usize,
    largest_ring: usize,
    /// For each topic that is sent only once, what came before the ring. Every clip needs it.
    carried: Vec<VecDeque<Vec<u8>>>,
    /// The first cause of what is being recorded, and until when.
    wanted: Option<(String, Mono)>,
    clip: Option<Clip>,
    retry: Mono,
}

struct Clip {
    folder: PathBuf,
    bag: BagWriter,
    ids: Vec<TopicId>,
    began: Mono,
    /// The time of its newest message.
    newest: Stamp,
    /// How many more bytes it may take.
    room: u64,
}

impl Recorder {
    pub fn new(settings: BlackBox, topics: Vec<Input>, shelf: Shelf, memory: usize) -> Self {
        Self {
            wanted: (settings.record == Record::All).then(|| ("all".into(), Mono(i64::MAX))),
            settings,
            carried: vec![VecDeque::new(); topics.len()],
            topics,
            // The seconds after a stop must fit into its clip too.
            largest_ring: memory.min(shelf.largest_clip() as usize / 2),
            shelf,
            ring: VecDeque::new(),
            ring_size: 0,
            clip: None,
            retry: Mono(i64::MIN),
        }
    }

    pub fn run(mut self, events: impl IntoIterator<Item = Event>) {
        // A clip is compressed just when the suite is busy with a stop. This is for one thread.
        if let Err(error) = rustix::process::nice(NICENESS) {
            tracing::warn!("cannot lower the recorder's priority: {error}");
        }
        for event in events {
            let now = self.take(event);
            if let Err(error) = self.write(now) {
                tracing::error!("nothing is recorded for {RETRY_AFTER} s: {error}");
                (self.clip, self.retry) = (None, now.mono + RETRY_AFTER);
            }
            let is_old = |entry: &Entry| now.mono - entry.at.mono > self.settings.before;
            let old = self.ring.iter().take_while(|entry| is_old(entry)).count();
            (0..old).for_each(|_| drop(self.pop()));
            while self.ring_size > self.largest_ring {
                self.pop();
            }
        }
        if let Err(error) = self.close() {
            tracing::error!("{error}");
        }
    }

    fn take(&mut self, event: Event) -> Now {
        match event {
            Event::Message(entry) => {
                let at = entry.at;
                self.ring_size += entry.size();
                self.ring.push_back(entry);
                at
            }
            Event::Stop(cause, now) => {
                let (_, until) = self.wanted.get_or_insert((cause, now.mono));
                *until = (*until).max(now.mono + self.settings.after);
                now
            }
            Event::Tick(now) => now,
        }
    }

    fn write(&mut self, now: Now) -> Outcome {
        if self.wanted.take_if(|(_, until)| now.mono > *until).is_some() {
            return self.close();
        }
        if self.wanted.is_none() || now.mono < self.retry {
            return Ok(());
        }
        while let Some((size, first)) = self.ring.front().map(|e| (e.size() as u64, e.at)) {
            let is_full = |clip: &Clip| clip.room < size || now.mono - clip.began > LONGEST_CLIP;
            let ends = |clip: &Clip| is_full(clip) || clip.newest - first.ros > STEP_BACK;
            if self.clip.as_ref().is_none_or(ends) {
                self.close()?;
                self.clip = Some(self.open(first.ros, now)?);
            }
            let (Some(entry), Some(clip)) = (self.pop(), &mut self.clip) else { break };
            clip.room = clip.room.checked_sub(size).ok_or("a message is too large for the disk")?;
            clip.newest = entry.at.ros;
            clip.bag.write(clip.ids[entry.topic], entry.at.ros, &entry.bytes)?;
        }
        Ok(())
    }

    /// Takes the oldest message out of the ring.
    fn pop(&mut self) -> Option<Entry> {
        let entry = self.ring.pop_front()?;
        self.ring_size -= entry.size();
        let Input { type_name, delivery, .. } = self.topics[entry.topic];
        if delivery == Delivery::Retained {
            let carried = &mut self.carried[entry.topic];
            carried.retain(|older| type_name == Transforms::TYPE && *older != entry.bytes);
            carried.drain(..carried.len().saturating_sub(MOST_CARRIED - 1));
            carried.push_back(entry.bytes.clone());
        }
        Some(entry)
    }

    fn open(&self, first: Stamp, now: Now) -> Outcome<Clip> {
        let cause = self.wanted.as_ref().map_or("", |(cause, _)| cause);
        let (folder, room) = self.shelf.make_room(cause, now.ros)?;
        let mut bag = BagWriter::create(&folder)?;
        let mut ids = Vec::new();
        for (input, carried) in self.topics.iter().zip(&self.carried) {
            let retained = input.delivery == Delivery::Retained;
            let name = safety_suite::absolute(&input.topic);
            let id = bag.add_topic(&name, input.type_name, retained)?;
            carried.iter().try_for_each(|bytes| bag.write(id, first, bytes))?;
            ids.push(id);
        }
        Ok(Clip { folder, bag, ids, began: now.mono, newest: first, room })
    }

    fn close(&mut self) -> Outcome {
        let Some(Clip { folder, bag, .. }) = self.clip.take() else { return Ok(()) };
        bag.finish()?;
        // Someone may well switch the robot off next.
        Shelf::sync(&folder)?;
        tracing::info!("recorded {}", folder.display());
        Ok(())
    }
}
