//! Tells systemd that the suite lives, away from the core's thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use sd_notify::NotifyState;

const PERIOD: Duration = Duration::from_millis(500);

/// Fed by the core's loop. Without systemd, nobody is told.
#[derive(Clone, Default)]
pub struct Watchdog(Arc<AtomicBool>);

impl Watchdog {
    pub fn feed(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn start_reporting(&self) {
        let fed = self.0.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(PERIOD);
                if fed.swap(false, Relaxed)
                    && let Err(error) =
                        sd_notify::notify(&[NotifyState::Ready, NotifyState::Watchdog])
                {
                    tracing::warn!("cannot tell systemd: {error}");
                }
            }
        });
    }
}
