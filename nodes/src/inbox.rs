//! One input's subscriptions. A reliable one hears no best-effort publisher, and a best-effort one
//! loses most large messages, so an input has both from the start, whoever comes to publish.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail};
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use r2r::QosProfile;
use safety_base::Mono;
use safety_suite::{Delivery, Input};

use crate::copies::{Copies, Lane};
use crate::settings::BadInput;

/// How many messages DDS keeps for an input of which all count.
pub const DEPTH: usize = 100;
/// One whole message, and one whose fragments are still arriving.
const NEWEST_DEPTH: usize = 2;
/// Sensors that share a topic may all send at once.
const FRAMES_DEPTH: usize = 16;
/// A second copy of a message above this many bytes is too dear to receive for nothing.
const BULKY: usize = 64 * 1024;

type Subscription = LocalBoxStream<'static, Vec<u8>>;

pub struct Inbox {
    input: Input,
    /// Hears what transient-local publishers sent before we started.
    retained: Option<Subscription>,
    reliable: Option<Subscription>,
    best_effort: Option<Subscription>,
    /// Whether the reliable subscription hears every publisher that the graph shows.
    all_reliable: bool,
    copies: Copies,
    waiting: VecDeque<Vec<u8>>,
}

impl Inbox {
    pub fn new(ros: &mut r2r::Node, input: Input) -> Result<Self> {
        let mut inbox = Self {
            input,
            retained: None,
            reliable: None,
            best_effort: None,
            all_reliable: false,
            copies: Copies::default(),
            waiting: VecDeque::new(),
        };
        if matches!(inbox.input.delivery, Delivery::Retained) {
            inbox.retained = inbox.subscribe(ros, QosProfile::default().transient_local())?;
        }
        inbox.reliable = inbox.subscribe(ros, QosProfile::default())?;
        inbox.set_all_reliable(ros, false)?;
        Ok(inbox)
    }

    pub fn topic(&self) -> &str {
        &self.input.topic
    }

    pub fn is_subscribed(&self) -> bool {
        self.reliable.is_some()
    }

    /// Notes whether there are publishers and all of them are reliable.
    pub fn set_all_reliable(&mut self, ros: &mut r2r::Node, all_reliable: bool) -> Result<()> {
        self.all_reliable = all_reliable;
        // The suite's own nodes always publish reliably.
        let Input { topic, type_name, .. } = &self.input;
        let ours = topic.starts_with("safety/") && type_name.starts_with("safety_msgs/");
        if !all_reliable && !ours && self.best_effort.is_none() {
            self.best_effort = self.subscribe(ros, QosProfile::default().best_effort())?;
        }
        Ok(())
    }

    /// Takes what the last spin brought, and says whether there was anything. r2r queues one
    /// message a spin and drops the newest when its queue is full, so this follows every spin.
    pub fn collect(&mut self, now: Mono) -> bool {
        let arrivals = [
            (take(&mut self.retained), Lane::Reliable),
            (take(&mut self.reliable), Lane::Reliable),
            (take(&mut self.best_effort), Lane::BestEffort),
        ];
        let mut any = false;
        for (bytes, lane) in arrivals {
            let Some(bytes) = bytes else { continue };
            any = true;
            if self.admit(&bytes, lane, now) {
                self.waiting.retain(|old| !self.input.delivery.replaces(&bytes, old));
                self.waiting.push_back(bytes);
            }
        }
        any
    }

    /// The next collected message.
    pub fn pop(&mut self) -> Option<Vec<u8>> {
        self.waiting.pop_front()
    }

    fn admit(&mut self, bytes: &[u8], lane: Lane, now: Mono) -> bool {
        // These are states, which a repeat leaves as they are. An emergency stop that was
        // mistaken for a copy would be lost.
        if matches!(self.input.delivery, Delivery::Retained) {
            return true;
        }
        let muted = lane == Lane::BestEffort && self.all_reliable;
        if muted && bytes.len() > BULKY {
            self.best_effort = None;
        }
        self.copies.admit(bytes, lane, muted, now)
    }

    fn subscribe(&self, ros: &mut r2r::Node, qos: QosProfile) -> Result<Option<Subscription>> {
        let Input { topic, type_name, delivery } = &self.input;
        let depth = match delivery {
            Delivery::Newest => NEWEST_DEPTH,
            Delivery::NewestOfEachFrame => FRAMES_DEPTH,
            Delivery::All | Delivery::Retained => DEPTH,
            Delivery::PeersOnly => return Ok(None),
        };
        if !crate::work::is_built_in(type_name) {
            bail!(BadInput(format!(
                "{topic} needs {type_name}: source its package, and build the suite again with it in -DSAFETY_MESSAGE_PACKAGES"
            )));
        }
        let messages = ros
            .subscribe_raw(topic, type_name, qos.keep_last(depth))
            .with_context(|| format!("cannot subscribe to {topic} as {type_name}"))?;
        Ok(Some(messages.boxed_local()))
    }
}

fn take(subscription: &mut Option<Subscription>) -> Option<Vec<u8>> {
    subscription.as_mut()?.next().now_or_never()?
}
