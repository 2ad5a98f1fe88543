//! What the settings allow, worked out before any sensor is seen.

use glam::DMat3;
use safety_base::{Feed, Mono, Twist, Watch};
use safety_wire::{Header, Message, Scan};

use crate::gate::Inputs;
use crate::history::History;
use crate::lidar::Lidar;
use crate::pilot::Pilot;
use crate::settings::{LidarSettings, Settings};
use crate::view::View;

/// The envelope's answers for a robot at rest on open, level ground.
#[derive(Clone, Copy, Debug)]
pub struct Forecast<'a> {
    settings: &'a Settings,
    timing: Inputs,
}

impl<'a> Forecast<'a> {
    /// Takes each sweep to arrive half a period after it ends, and a cloud to last a whole period.
    pub fn new(settings: &'a Settings) -> Self {
        let age = |lidar: &LidarSettings| if lidar.is_cloud { 2.5 } else { 1.5 } / lidar.feed.rate;
        let age = settings.lidars.iter().map(age).fold(0.0, f64::max);
        Self { settings, timing: Inputs { age, usual_age: age, ..Inputs::default() } }
    }

    /// The age that the oldest beam is taken to have, in seconds.
    pub fn scan_age(&self) -> f64 {
        self.timing.age
    }

    /// The most that the gap can shrink from a scan until rest, even if the suite dies.
    pub fn stopping_distance(&self, speed: f64) -> f64 {
        self.settings.law.travel(speed, 0.0, self.timing.age)
    }

    /// The free distance below which this speed is limited.
    pub fn slowing_distance(&self, speed: f64) -> f64 {
        self.settings.law.needs(&Inputs { request: speed, ..self.timing })
    }

    /// The part of a command that passes from a cold start.
    pub fn passes(&self, command: Twist) -> Twist {
        let views: Vec<View> = self.settings.lidars.iter().filter_map(|l| self.view(l)).collect();
        self.judge(&views, command)
    }

    /// The part of a command that passes where no lidar sees.
    pub fn passes_blind(&self, command: Twist) -> Twist {
        self.judge(&[], command)
    }

    fn judge(&self, views: &[View], command: Twist) -> Twist {
        let command = self.settings.clamp(command);
        let (mut pilot, history) = (Pilot::default(), History::default());
        command * pilot.judge(self.settings, views.iter(), &history, command, self.timing).share
    }

    /// What the lidar would show of an empty field. What the settings leave open is taken at its
    /// best: fine beams, and a mount or a cloud that looks along the ground.
    fn view(&self, lidar: &LidarSettings) -> Option<View> {
        const FINE: f64 = 0.002;
        let step = lidar.resolution.unwrap_or(FINE);
        let ranges = vec![f32::INFINITY; (lidar.field_of_view / step).round() as usize + 1];
        let scan = Scan {
            header: Header::default(),
            angle_min: (-lidar.field_of_view / 2.0) as f32,
            angle_increment: step as f32,
            time_increment: 0.0,
            scan_time: 0.0,
            range_min: 0.0,
            range_max: f32::MAX,
            ranges: ranges[..].into(),
        };
        let mut mount = lidar.mount.unwrap_or_default();
        if lidar.is_cloud || lidar.mount.is_none() {
            let ahead = mount.matrix3.x_axis;
            mount.matrix3 = DMat3::from_rotation_z(ahead.y.atan2(ahead.x));
            mount.translation.z = self.settings.ground + self.settings.object_height;
        }
        let feed = Feed { stamp_offset: 0.0, ..lidar.feed.clone() };
        let mut ideal = Lidar::new(Watch::new(feed, Mono(0)));
        let lidar = LidarSettings {
            is_cloud: false,
            empty_is_ok: true,
            mount: Some(mount),
            ..lidar.clone()
        };
        let (transforms, now) = Default::default();
        ideal.receive(self.settings, &lidar, &transforms, &scan.to_bytes(), now).ok()?;
        Some(ideal.view)
    }
}
