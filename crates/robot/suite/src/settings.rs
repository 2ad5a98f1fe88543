//! What each core is told of a configuration.

use std::f64::consts::TAU;

use crc::{CRC_32_AUTOSAR, Crc};
use safety_base::Feed;
use safety_decision::modes::Limits;
use safety_decision::{EstopSettings, LinkSettings, OUTPUT_PERIOD, OverrideSettings};
use safety_envelope::gate::Law;
use safety_wire::Pose;

use crate::Config;
use crate::config::{Camera, Drive, EmptyScan, Lidar, LidarKind, ZeroMeans, default_timeout};

impl Config {
    /// The braking law's constants.
    pub fn law(&self) -> Law {
        Law {
            braking: self.robot.braking,
            obstacle_speed: self.envelope.obstacle_speed,
            margin: self.envelope.margin,
            range_error: self.lidars.values().map(|lidar| lidar.range_error).fold(0.0, f64::max),
            speed_error: self.robot.speed_error,
            // An admitted command expires after `hold`, and the zero that follows may take a period.
            delay: ((self.robot.actuation_delay + self.decision.hold).next_up() + OUTPUT_PERIOD)
                .next_up(),
            timeout: self.robot.command_timeout,
        }
    }

    /// What a node's reports are protected with. The ID depends on the configuration's text, so a
    /// node that restarts after the file was edited is not believed beside the others.
    pub(crate) fn link(&self, node: &str) -> safety_e2e::Link {
        let crc = Crc::<u32>::new(&CRC_32_AUTOSAR);
        safety_e2e::Link {
            data_id: crc.checksum([node, self.text()].concat().as_bytes()),
            offset: 0,
        }
    }

    pub(crate) fn odometry_feed(&self) -> Option<Feed> {
        self.odometry.as_ref().map(|odometry| odometry.feed("odometry", &odometry.topic))
    }

    /// `None` for a partial configuration that lacks what the envelope needs.
    pub(crate) fn envelope_settings(&self) -> Option<safety_envelope::Settings> {
        if !self.wants_envelope {
            return None;
        }
        let (robot, envelope, input) = (&self.robot, &self.envelope, &self.command.input);
        let object = envelope.min_object;
        let lidars = self.lidars.iter().map(|(name, lidar)| {
            let monitored = lidar.monitored(name);
            safety_envelope::LidarSettings {
                feed: monitored.feed,
                is_cloud: monitored.is_cloud,
                zero_is_clear: monitored.zero_is_clear,
                empty_is_ok: monitored.empty_is_ok,
                mount: lidar.mount.map(|mount| Pose::from_xyz_rpy(mount.xyz, mount.rpy).affine()),
                trusted_range: lidar.trusted_range.unwrap_or(f64::INFINITY),
                field_of_view: lidar.field_of_view.unwrap_or(TAU),
                resolution: lidar.resolution,
            }
        });
        Some(safety_envelope::Settings {
            law: self.law(),
            frame: self.frame(),
            footprint: self.footprint.clone(),
            masks: self.masks.clone(),
            height: robot.height,
            ground: robot.ground,
            ground_tolerance: envelope.ground_tolerance.unwrap_or((object.height / 2.0).min(0.1)),
            sideways: robot.drive == Drive::Omni,
            max_speed: robot.max_speed,
            max_turn_rate: robot.max_turn_rate,
            holds_curvature: robot.holds_curvature,
            side_margin: envelope.side_margin,
            object_width: object.width,
            object_height: object.height,
            blind_speed: envelope.blind_speed,
            command: safety_envelope::CommandSettings {
                topic: input.topic.clone(),
                stamped: input.stamped,
                timeout: input.timeout,
            },
            odometry: self.odometry_feed()?,
            odometry_error: self.odometry.as_ref()?.speed_error,
            lidars: Some(lidars.collect()).filter(|_| !self.lidars.is_empty())?,
            link: self.link("envelope"),
        })
    }

    /// `senders` are the nodes that report to it, the envelope last.
    pub(crate) fn decision_settings(
        &self,
        senders: &[&'static str],
        auto_reset: bool,
    ) -> safety_decision::Settings {
        let (decision, law, rescue) = (&self.decision, self.law(), self.rescue.as_ref());
        safety_decision::Settings {
            limits: Limits {
                resume_after: decision.resume_after,
                latch_after: decision.latch_after,
                settle: law.delay + law.timeout,
                ramp: decision.ramp,
                slow_speed: decision.slow_speed,
                override_speed: rescue.map_or(0.0, |rescue| rescue.max_speed),
                auto_reset,
            },
            hold: decision.hold,
            radius: self.footprint.radius,
            links: senders
                .iter()
                .map(|&node| LinkSettings { node, link: self.link(node) })
                .collect(),
            reactions: self.reactions.clone(),
            estop: EstopSettings {
                topic: self.estop_topic().into(),
                timeout: self.estop.rate.map(default_timeout),
            },
            rescue: OverrideSettings {
                stamped: rescue
                    .and_then(|rescue| rescue.stamped)
                    .unwrap_or(self.command.input.stamped),
                sideways: self.robot.drive == Drive::Omni,
            },
            output_frame: self.command.output.stamped.then(|| self.frame()),
            output_topic: self.command.output.topic.clone(),
            config: self.text().into(),
        }
    }

    /// The emergency stop's topic.
    pub fn estop_topic(&self) -> &str {
        self.estop.topic.as_deref().unwrap_or("safety/estop")
    }

    fn frame(&self) -> String {
        self.robot.frame.trim_start_matches('/').into()
    }
}

impl Lidar {
    pub(crate) fn monitored(&self, name: &str) -> safety_monitors::LidarSettings {
        safety_monitors::LidarSettings {
            feed: self.feed(name, &self.topic),
            is_cloud: self.kind == LidarKind::Cloud,
            zero_is_clear: self.zero_means == ZeroMeans::Clear,
            empty_is_ok: self.empty_scan == EmptyScan::Ok,
        }
    }
}

impl Camera {
    /// Its left or only eye, and its right.
    pub(crate) fn feeds(&self, name: &str) -> (Feed, Option<Feed>) {
        (self.feed(name, &self.left), self.right.as_ref().map(|topic| self.feed(name, topic)))
    }
}
