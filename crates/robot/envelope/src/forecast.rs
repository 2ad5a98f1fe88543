//! What the settings allow, worked out before any sensor is seen.

use glam::DMat3;
use safety_base::{Header, Mono, Now, Twist};
use safety_wire::{LidarKind, Message, Scan};

use crate::gate::Inputs;
use crate::pilot::{Pilot, Timing};
use crate::senses::Senses;
use crate::settings::{LidarSettings, Settings};

/// The envelope's answers for a robot at rest on open, level ground.
#[derive(Clone, Debug)]
pub struct Forecast {
    /// With each lidar as the level scanner that stands for it.
    settings: Settings,
    timing: Inputs,
}

impl Forecast {
    /// Takes each sweep to arrive half a period after it ends, and a cloud to last a whole period.
    /// What the settings leave open is taken at its best: fine beams, and a mount or a cloud that
    /// looks along the ground.
    pub fn new(mut settings: Settings) -> Self {
        let (mut age, mut confirming) = (0f64, 0f64);
        for lidar in &mut settings.lidars {
            let is_cloud = lidar.kind.is_cloud();
            age = age.max(if is_cloud { 2.5 } else { 1.5 } / lidar.feed.rate);
            confirming = confirming.max(settings.terrain.confirming(lidar.feed.rate.recip()));
            if is_cloud || lidar.mount.is_none() {
                let mount = lidar.mount.get_or_insert_default();
                let ahead = mount.matrix3.x_axis;
                mount.matrix3 = DMat3::from_rotation_z(ahead.y.atan2(ahead.x));
                mount.translation.z = settings.ground + settings.object_height;
            }
            let cone = lidar.field_of_view.or((lidar.kind == LidarKind::Range).then_some(0.0));
            (lidar.field_of_view, lidar.kind) = (cone, LidarKind::Scan);
            (lidar.empty_is_ok, lidar.feed.stamp_offset) = (true, 0.0);
        }
        Self { settings, timing: Inputs { age, confirming, usual_age: age, ..Inputs::default() } }
    }

    /// The age that the oldest beam is taken to have, with the wait to confirm it, in seconds.
    pub fn scan_age(&self) -> f64 {
        self.timing.age + self.timing.confirming
    }

    /// The most that the gap can shrink from a scan until rest, even if the suite dies.
    pub fn stopping_distance(&self, speed: f64) -> f64 {
        self.settings.law.travel(speed, &self.timing)
    }

    /// The free distance below which this speed is limited.
    pub fn slowing_distance(&self, speed: f64) -> f64 {
        self.settings.law.needs(&Inputs { request: speed, ..self.timing })
    }

    /// The part of a command that passes from a cold start.
    pub fn passes(&self, command: Twist) -> Twist {
        let mut senses = Senses::new(&self.settings, Mono(0));
        for (index, lidar) in self.settings.lidars.iter().enumerate() {
            // A lidar whose sweep cannot be used sees nothing.
            let _ =
                senses.receive_sweep(&self.settings, index, &empty_field(lidar), Now::default());
        }
        self.judge(&senses, command)
    }

    /// The part of a command that passes where no lidar sees.
    pub fn passes_blind(&self, command: Twist) -> Twist {
        self.judge(&Senses::new(&self.settings, Mono(0)), command)
    }

    fn judge(&self, senses: &Senses, command: Twist) -> Twist {
        let command = self.settings.clamp(self.settings.checkable(command));
        if self.settings.footprint.speed(command) > 0.0 {
            let (scene, timing) = (
                senses.scene(&self.settings, Mono(0)),
                Timing { gate: self.timing, travelled: 0.0 },
            );
            return command
                * Pilot::default().judge(&scene, command, std::iter::empty(), timing).share;
        }
        Twist::ZERO
    }
}

fn empty_field(lidar: &LidarSettings) -> Vec<u8> {
    const FINE: f64 = 0.002;
    let (angle, step) =
        (lidar.field_of_view.unwrap_or(std::f64::consts::TAU), lidar.resolution.unwrap_or(FINE));
    let ranges = vec![f32::INFINITY; (angle / step).round() as usize + 1];
    let scan = Scan {
        header: Header::default(),
        angle_min: (-angle / 2.0) as f32,
        angle_increment: step as f32,
        time_increment: 0.0,
        scan_time: 0.0,
        range_min: 0.0,
        range_max: f32::MAX,
        ranges: ranges[..].into(),
    };
    scan.to_bytes()
}
