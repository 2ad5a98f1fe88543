//! What each core is told of a configuration.

use crc::{CRC_32_AUTOSAR, Crc};
use safety_base::Feed;
use safety_decision::modes::Limits;
use safety_decision::{EstopSettings, LinkSettings, OUTPUT_PERIOD, OverrideSettings};
use safety_envelope::gate::Law;
use safety_envelope::{FootprintTopic, Steering, TerrainSettings};
use safety_wire::Pose;

use crate::Config;
use crate::config::{Drive, EmptyScan, Lidar, LidarKind, Profile, ZeroMeans, default_timeout};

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
        safety_e2e::Link::profile7(crc.checksum([node, self.text()].concat().as_bytes()))
    }

    pub(crate) fn odometry_feed(&self) -> Option<Feed> {
        self.odometry.as_ref().map(|odometry| odometry.feed("odometry", &odometry.topic))
    }

    pub(crate) fn monitored_robot(&self) -> safety_monitors::Robot {
        let robot = &self.robot;
        safety_monitors::Robot {
            frame: self.frame(),
            footprint: self.footprint.clone(),
            changes_shape: robot.footprint_topic.is_some(),
            masks: self.masks.clone(),
            height: robot.height,
            ground: robot.ground,
            max_speed: robot.max_speed,
            max_turn_rate: robot.max_turn_rate,
            braking: robot.braking,
            speed_error: robot.speed_error,
            actuation_delay: robot.actuation_delay,
            command_timeout: robot.command_timeout,
            stamped_output: self.command.output.stamped,
            odometry_error: self.odometry.as_ref().map_or(0.0, |odometry| odometry.speed_error),
        }
    }

    /// `None` for a partial configuration that lacks what the envelope needs.
    pub(crate) fn envelope_settings(&self) -> Option<safety_envelope::Settings> {
        self.profile_settings("", &Profile::default())
    }

    /// The same under a profile.
    pub(crate) fn profile_settings(
        &self,
        name: &str,
        profile: &Profile,
    ) -> Option<safety_envelope::Settings> {
        if !self.wants_envelope {
            return None;
        }
        let (robot, envelope, input) = (&self.robot, &self.envelope, &self.command.input);
        let object = envelope.min_object;
        let lidars = self.lidars.iter().map(|(name, lidar)| {
            let monitored = lidar.monitored(name);
            safety_envelope::LidarSettings {
                feed: monitored.feed,
                kind: lidar.kind,
                zero_is_clear: monitored.zero_is_clear,
                empty_is_ok: monitored.empty_is_ok,
                mount: monitored.mount,
                trusted_range: lidar.trusted_range.unwrap_or(f64::INFINITY),
                field_of_view: lidar.field_of_view,
                resolution: lidar.resolution,
            }
        });
        let in_force = |zone: &&safety_envelope::Zone| match &profile.zones {
            Some(names) => names.contains(&zone.name),
            None => self.zones[&zone.name].enabled != Some(false),
        };
        let footprint_topic = robot.footprint_topic.as_ref().map(|given| FootprintTopic {
            topic: given.topic.clone(),
            stamped: given.stamped,
            timeout: given.rate.map(default_timeout),
        });
        let mut settings = safety_envelope::Settings {
            profile: name.into(),
            law: Law { margin: profile.margin.unwrap_or(envelope.margin), ..self.law() },
            core: None,
            footprint_topic,
            terrain: TerrainSettings {
                max_grade: profile.max_grade.unwrap_or(self.terrain.max_grade),
                vegetation_height: profile
                    .vegetation_height
                    .unwrap_or(self.terrain.vegetation_height),
                leaves: profile.leaves.unwrap_or(self.terrain.leaves),
                confirm_scans: self.terrain.confirm_scans.into(),
            },
            contact_speed: profile.contact_speed.unwrap_or(0.0),
            memory: envelope.memory,
            zones: self.all_zones.iter().filter(in_force).cloned().collect(),
            frame: self.frame(),
            footprint: self.footprint.clone(),
            masks: self.masks.clone(),
            height: robot.height,
            ground: robot.ground,
            ground_tolerance: envelope.ground_tolerance.unwrap_or((object.height / 2.0).min(0.1)),
            steering: match robot.drive {
                Drive::Differential => Steering::Differential,
                // Where its lock is not known, it may go any wider way than it is told.
                Drive::Ackermann => {
                    Steering::Ackermann(robot.min_turn_radius.unwrap_or(f64::INFINITY))
                }
                Drive::Omni => Steering::Omni,
            },
            max_speed: profile.max_speed.unwrap_or(robot.max_speed),
            max_turn_rate: robot.max_turn_rate,
            holds_curvature: robot.holds_curvature,
            side_margin: profile.side_margin.unwrap_or(envelope.side_margin),
            object_width: object.width,
            object_height: object.height,
            blind_speed: profile.blind_speed.unwrap_or(envelope.blind_speed),
            command: safety_envelope::CommandSettings {
                topic: input.topic.clone(),
                stamped: input.stamped,
                timeout: input.timeout,
            },
            odometry: self.odometry_feed()?,
            odometry_error: self.odometry.as_ref()?.speed_error,
            lidars: Some(lidars.collect()).filter(|_| !self.lidars.is_empty())?,
            link: self.link("envelope"),
        };
        settings.set_footprint(self.footprint.outline.clone());
        Some(settings)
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
                button: rescue.and_then(|rescue| rescue.button),
            },
            output_frame: self.command.output.stamped.then(|| self.frame()),
            output_topic: self.command.output.topic.clone(),
            config: self.text().into(),
        }
    }

    /// What is expected of each sensor's topic.
    pub fn feeds(&self) -> impl Iterator<Item = Feed> {
        let lidars = self.lidars.iter().map(|(name, lidar)| lidar.monitored(name).feed);
        let eyes = self.cameras.iter().map(|(name, camera)| camera.feeds(name));
        lidars.chain(self.odometry_feed()).chain(eyes.flat_map(|(l, r)| [l].into_iter().chain(r)))
    }

    /// The distance from the frame's origin to the farthest point of the footprint.
    pub fn radius(&self) -> f64 {
        self.footprint.radius
    }

    /// The robot's frame, as messages name it.
    pub fn frame(&self) -> String {
        self.robot.frame.trim_start_matches('/').into()
    }
}

impl Lidar {
    pub(crate) fn monitored(&self, name: &str) -> safety_monitors::LidarSettings {
        safety_monitors::LidarSettings {
            feed: self.feed(name, &self.topic),
            kind: self.kind,
            mount: self.mount.map(|mount| Pose::from_xyz_rpy(mount.xyz, mount.rpy).affine()),
            zero_is_clear: self.zero_means == ZeroMeans::Clear,
            empty_is_ok: self
                .empty_scan
                .map_or(self.kind == LidarKind::Range, |given| given == EmptyScan::Ok),
        }
    }
}
