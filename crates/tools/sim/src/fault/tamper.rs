//! Applies faults to the messages of one sensor's topic.

use std::ops::Range;

use fastrand::Rng;
use glam::DAffine3;
use safety_suite::Config;
use safety_wire::{Header, Message, Reader};

use super::sweep::Setting;
use super::{Device, Fault, FaultKind, picture};

/// The bytes of a CDR message before its first field, and those of a header's stamp.
const ENCAPSULATION: usize = 4;
const STAMP: Range<usize> = ENCAPSULATION..ENCAPSULATION + 8;

/// One topic's faults.
#[derive(Debug)]
pub struct Tamperer {
    /// Each with the number of messages that it has affected.
    faults: Vec<(Fault, u64)>,
    device: Device,
    setting: Setting,
    /// What a frozen sensor repeats.
    last: Vec<u8>,
    rng: Rng,
}

impl Tamperer {
    /// The same `seed` gives the same noise.
    pub fn new(
        faults: impl IntoIterator<Item = Fault>,
        device: Device,
        config: &Config,
        seed: u64,
    ) -> Self {
        Self {
            faults: faults.into_iter().map(|fault| (fault, 0)).collect(),
            device,
            setting: Setting::of(config),
            last: Vec::new(),
            rng: Rng::with_seed(seed),
        }
    }

    /// How many messages each fault has affected.
    pub fn affected(&self) -> impl Iterator<Item = u64> {
        self.faults.iter().map(|&(_, count)| count)
    }

    /// Changes a message that is sent at `time`, by a sensor at `mount` in the robot's frame. Returns
    /// by how many seconds it is late, or `None` if it is lost. A fault that needs to read the message
    /// or to know the mount leaves it alone if it cannot.
    pub fn apply(
        &mut self,
        time: f64,
        bytes: &mut Vec<u8>,
        mount: Option<DAffine3>,
    ) -> Option<f64> {
        let freezes = || self.faults.iter().filter(|(fault, _)| fault.kind == FaultKind::Frozen);
        let is_frozen = freezes().any(|(fault, _)| fault.is_on(time)) && !self.last.is_empty();
        if !is_frozen && freezes().next().is_some() {
            self.last.clone_from(bytes);
        }
        let mut lateness = Some(0.0);
        for (fault, count) in self.faults.iter_mut().filter(|(fault, _)| fault.is_on(time)) {
            let changed = match (fault.kind, self.device) {
                (FaultKind::Dead, _) => {
                    lateness = None;
                    Some(None)
                }
                (FaultKind::Delayed, _) => {
                    // At its end the backlog arrives at once, so no message overtakes another.
                    let delay = fault.amount.unwrap_or(1.0).min(fault.until - time);
                    lateness = lateness.map(|before: f64| before.max(delay));
                    Some(None)
                }
                (FaultKind::Frozen, _) => restamped(&self.last, bytes).map(Some),
                (FaultKind::Corrupt, _) => {
                    let share = fault.amount.unwrap_or(0.5);
                    for byte in bytes.iter_mut().skip(ENCAPSULATION) {
                        *byte = if self.rng.f64() < share { self.rng.u8(..) } else { *byte };
                    }
                    Some(None)
                }
                (_, Device::Lidar(kind)) => self.setting.spoil(fault, kind, bytes, mount).map(Some),
                (_, Device::Camera(format)) => {
                    picture::spoil(fault, format, bytes, &mut self.rng).map(Some)
                }
                (_, Device::Odometry) => {
                    displace(bytes, fault.amount.unwrap_or(1.0)).map(|()| None)
                }
            };
            *count += u64::from(changed.is_some());
            if let Some(changed) = changed.flatten() {
                *bytes = changed;
            }
        }
        lateness
    }
}

/// The old message under the new one's stamp.
fn restamped(old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = old.to_vec();
    bytes.get_mut(STAMP)?.copy_from_slice(new.get(STAMP)?);
    Some(bytes)
}

/// Moves an odometry's pose along x, in place, since decoding keeps only the twist's planar part.
fn displace(bytes: &mut [u8], metres: f64) -> Option<()> {
    let mut reader = Reader::new(bytes).ok()?;
    let (_header, _child_frame) = (Header::read(&mut reader).ok()?, reader.str().ok()?);
    let x = reader.f64().ok()? + metres;
    let x = if reader.is_big_endian() { x.to_be_bytes() } else { x.to_le_bytes() };
    let end = bytes.len() - reader.remaining();
    bytes[end - x.len()..end].copy_from_slice(&x);
    Some(())
}
