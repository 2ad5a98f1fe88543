//! Carries out what a core asks for, without blocking it.

use std::fmt;

use anyhow::{Context, Result};
use r2r::{PublisherUntyped, QosProfile};
use safety_base::{Level, Outbox};
use safety_suite::Output;

use crate::latch::LatchWriter;

struct Publisher {
    topic: String,
    handle: PublisherUntyped,
    failing: bool,
}

pub struct Publishers {
    publishers: Vec<Publisher>,
    latch: Option<LatchWriter>,
}

impl Publishers {
    pub fn new(
        ros: &mut r2r::Node,
        outputs: &[Output],
        latch: Option<LatchWriter>,
    ) -> Result<Self> {
        let mut publishers = Vec::new();
        for Output { topic, type_name, depth, retained } in outputs {
            // Keep-last overwrites what a slow subscriber has not taken; keep-all would wait.
            let qos = QosProfile::default().keep_last(*depth);
            let qos = if *retained { qos.transient_local() } else { qos };
            let handle = ros
                .create_publisher_untyped(topic, type_name, qos)
                .with_context(|| format!("cannot publish {topic} as {type_name}"))?;
            publishers.push(Publisher { topic: topic.clone(), handle, failing: false });
        }
        Ok(Self { publishers, latch })
    }

    /// Waits until the latch is on disk.
    pub fn finish(self) {
        if let Some(latch) = self.latch {
            latch.finish();
        }
    }
}

impl Outbox<usize> for Publishers {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        let Publisher { topic, handle, failing } = &mut self.publishers[output];
        let outcome = handle.publish_raw(bytes);
        if let (Err(error), false) = (&outcome, *failing) {
            tracing::error!("cannot publish on {topic}: {error}");
        }
        *failing = outcome.is_err();
    }

    fn log(&mut self, level: Level, text: fmt::Arguments<'_>) {
        match level {
            Level::Ok => tracing::info!("{text}"),
            Level::Warn | Level::Unchecked => tracing::warn!("{text}"),
            Level::Bad => tracing::error!("{text}"),
        }
    }

    fn store_latch(&mut self, cause: Option<&str>) {
        if let Some(latch) = &self.latch {
            latch.store(cause);
        }
    }
}
