//! The robot as a core: it takes the suite's output command, and publishes its sensors, the driver's
//! command and profile, and the emergency stop, each on its own schedule.

use std::collections::VecDeque;

use fastrand::Rng;
use glam::{DAffine3, DVec3};
use safety_base::{Core, Mono, Now, Outbox, Rejected};
use safety_suite::{Delivery, Input, Output};
use safety_wire::{Bool, Command, Header, Message, Odometry, Text, Transform, Transforms};

use crate::base::Base;
use crate::driver::Driver;
use crate::fault::{self, FaultKind, Format, Tamperer};
use crate::oracle::Oracle;
use crate::scenario::{COMMAND, ESTOP, Moment, ODOMETRY, Scenario, Story};
use crate::scene::Scene;
use crate::sensors::{Eye, Lidar, Odometer, Sensor, Surroundings};
use crate::trail::Trail;
use crate::world::World;

/// Messages a second from the driver, and from an emergency stop with no configured rate.
const RATE: f64 = 20.0;
const PROFILE_RATE: f64 = 10.0;
/// The usual latencies, in seconds.
const ODOMETRY_LATENCY: f64 = 0.01;
const CAMERA_LATENCY: f64 = 0.03;
const LIDAR_LATENCY: f64 = 0.05;

pub(crate) struct Simulator {
    pub base: Base,
    pub oracle: Oracle,
    pub driver: Driver,
    /// The command that it obeys.
    pub input: Input,
    /// One for each source.
    pub outputs: Vec<Output>,
    sources: Vec<Source>,
    story: Story,
    frame: String,
    takes_stamped: bool,
    start: Mono,
    world: World,
    trail: Trail,
    /// The height of level ground in the robot's frame.
    ground: f64,
    /// Decides which commands are lost, and whether the last one was.
    losses: (Rng, bool),
    scene: Scene,
    spare: Vec<Vec<u8>>,
}

struct Source {
    /// As faults name it.
    name: String,
    device: Device,
    period: f64,
    latency: f64,
    due: Mono,
    /// Its own, so that a fault of one source leaves the noise of the others as it was.
    rng: Rng,
    /// Messages with the times at which they will be sent.
    on_the_way: VecDeque<(Mono, Vec<u8>)>,
}

enum Device {
    Driver { stamped: bool },
    Profile,
    Estop,
    Sensor(Box<dyn Sensor>, Box<Tamperer>),
}

impl Simulator {
    pub fn new(Scenario { config, story }: &Scenario, start: Mono) -> Self {
        let (robot, command) = (&config.robot, &config.command);
        let (mut sources, mut outputs) = (Vec::new(), Vec::new());
        let mut seeds = Rng::with_seed(story.seed);
        let real = |name: &str| story.sensors.get(name).cloned().unwrap_or_default();
        let mut add = |name: &str, output, device, rate: f64, latency| {
            outputs.push(output);
            sources.push(Source {
                name: name.into(),
                device,
                period: rate.recip(),
                latency: real(name).latency.unwrap_or(latency),
                due: start,
                rng: seeds.fork(),
                on_the_way: VecDeque::new(),
            });
        };
        let output = |topic: &str, type_name| Output::new(topic, type_name, 5);
        let mut noises = Rng::with_seed(!story.seed);
        let mut sensor = |name: &str, kind, sensor| {
            let faults = story.faults.iter().filter(|fault| fault.source == name).cloned();
            Device::Sensor(sensor, Box::new(Tamperer::new(faults, kind, config, noises.u64(..))))
        };

        let stamped = command.input.stamped;
        let commands = output(&command.input.topic, Command::type_name(stamped));
        add(COMMAND, commands, Device::Driver { stamped }, RATE, 0.0);
        if let Some(odometry) = &config.odometry {
            let odometer = Box::new(Odometer::new(odometry, &real(ODOMETRY), robot));
            let device = sensor(ODOMETRY, fault::Device::Odometry, odometer);
            let output = output(&odometry.topic, Odometry::TYPE);
            add(ODOMETRY, output, device, odometry.rate, ODOMETRY_LATENCY);
        }
        for (name, lidar) in &config.lidars {
            let scanner = Box::new(Lidar::new(name, lidar, &real(name), robot));
            let device = sensor(name, fault::Device::Lidar(lidar.kind), scanner);
            let output = output(&lidar.topic, lidar.kind.type_name());
            add(name, output, device, lidar.rate, LIDAR_LATENCY);
        }
        for (name, camera) in &config.cameras {
            let topics = [&camera.left].into_iter().chain(&camera.right);
            for (topic, side) in topics.zip(["left", "right"]) {
                let (frame, format) = (format!("{name}_{side}"), Format::of(camera));
                let eye = Eye::new(frame, side == "right", format, &real(name), robot);
                let device = sensor(name, fault::Device::Camera(format), Box::new(eye));
                add(name, output(topic, format.type_name()), device, camera.rate, CAMERA_LATENCY);
            }
        }
        // Otherwise the topic is left to whoever watches a live run.
        if config.estop.rate.is_some() || story.faults.iter().any(|fault| fault.source == ESTOP) {
            let output =
                output(config.estop.topic.as_deref().unwrap_or("safety/estop"), Bool::TYPE);
            add(ESTOP, output, Device::Estop, config.estop.rate.unwrap_or(RATE), 0.0);
        }
        if story.driver.iter().any(|order| order.profile.is_some()) {
            add(COMMAND, output("safety/profile", Text::TYPE), Device::Profile, PROFILE_RATE, 0.0);
        }

        let takes_stamped = command.output.stamped;
        let (base, world) = (Base::new(robot, &story.base, start), World::new(story));
        Self {
            trail: Trail::new(start, body(&base, &world, robot.ground)),
            ground: robot.ground,
            losses: (seeds.fork(), false),
            base,
            oracle: Oracle::new(robot.height - robot.ground),
            driver: Driver::default(),
            input: Input::new(
                &command.output.topic,
                Command::type_name(takes_stamped),
                Delivery::All,
            ),
            outputs,
            sources,
            story: story.clone(),
            frame: robot.frame.clone(),
            takes_stamped,
            start,
            world,
            scene: Scene::default(),
            spare: Vec::new(),
        }
    }

    /// The sensors' mounts, as a message for `/tf_static`. It is no output of the core, because
    /// that topic is shared by every robot in a live graph.
    pub fn mounts(&self, now: Now) -> Vec<u8> {
        let header = Header { stamp: now.ros, frame: &self.frame };
        let mounts = self.sources.iter().filter_map(|source| match &source.device {
            Device::Sensor(sensor, _) => sensor.frame(),
            _ => None,
        });
        let mounts = mounts.map(|(child_frame, pose)| Transform { header, child_frame, pose });
        Transforms(mounts.collect()).to_bytes()
    }

    /// Moves the robot and the world on to `now`.
    pub fn advance(&mut self, now: Mono) {
        while self.base.time < now {
            let (before, moved) = (self.base.time, self.base.step(now));
            let (base, elapsed) = (&self.base, self.base.time - self.start);
            self.world.advance(self.story.moment(elapsed), base.place, &base.corners);
            let pose = if moved { body(base, &self.world, self.ground) } else { self.trail.now() };
            self.trail.add(base.time, pose);
            if moved {
                self.oracle.watch(base, &self.world, elapsed, base.time - before);
                let tilt = &mut self.oracle.truth.tilt;
                *tilt = tilt.max(pose.matrix3.z_axis.z.min(1.0).acos());
            }
        }
    }

    /// Puts one source's next message on its way.
    fn sample(&mut self, index: usize, moment: Moment, now: Now) {
        let Source { name, device, latency, rng, on_the_way, .. } = &mut self.sources[index];
        let suffers = |kind| self.story.suffers(name, kind, moment);
        if suffers(FaultKind::Dead) {
            return;
        }
        let (mut bytes, mut due) = (self.spare.pop().unwrap_or_default(), now.mono + *latency);
        match device {
            Device::Driver { stamped } => {
                let header = stamped.then_some(Header { stamp: now.ros, frame: &self.frame });
                let twist = self.driver.command(&self.story, moment, self.base.place, rng);
                Command { header, twist }.encode(&mut bytes);
            }
            Device::Profile => {
                let order = self.story.order(moment);
                let Some(name) = order.and_then(|(_, order)| order.profile.as_deref()) else {
                    return self.spare.push(bytes);
                };
                Text(name).encode(&mut bytes);
            }
            Device::Estop => {
                Bool(suffers(FaultKind::Pressed)).encode(&mut bytes);
            }
            Device::Sensor(sensor, tamperer) => {
                let (base, world, scene) = (&self.base, &self.world, &mut self.scene);
                sensor.measure(Surroundings { base, trail: &self.trail, world, scene }, rng);
                sensor.encode(now.ros, &mut bytes);
                let mount = sensor.frame().map(|(_, pose)| pose.affine());
                let Some(late) = tamperer.apply(moment.time, &mut bytes, mount) else { return };
                due = due + late;
            }
        }
        on_the_way.push_back((due, bytes));
    }
}

/// From the robot's frame to the world's.
fn body(base: &Base, world: &World, ground: f64) -> DAffine3 {
    world.ground.stance(base.place, base.wheels()) * DAffine3::from_translation(DVec3::Z * -ground)
}

impl Core for Simulator {
    type Input = ();
    /// An index into `outputs`.
    type Output = usize;

    fn handle_message(
        &mut self,
        (): (),
        bytes: &[u8],
        now: Now,
        _out: &mut dyn Outbox<usize>,
    ) -> Result<(), Rejected> {
        let command = Command::decode(bytes, self.takes_stamped)?;
        let (rng, lost) = &mut self.losses;
        *lost = !*lost && rng.f64() < self.story.network.output_loss;
        if !*lost {
            self.base.command(command.twist, now.mono);
        }
        Ok(())
    }

    fn handle_tick(&mut self, now: Now, out: &mut dyn Outbox<usize>) {
        self.advance(now.mono);
        let moment = self.story.moment(now.mono - self.start);
        for index in 0..self.sources.len() {
            let Source { due, period, .. } = &mut self.sources[index];
            if *due <= now.mono {
                // What a late tick has missed is lost, as from a real driver, and is not sent in a burst.
                *due = Some(*due + *period)
                    .filter(|&next| next > now.mono)
                    .unwrap_or(now.mono + *period);
                self.sample(index, moment, now);
            }
            let on_the_way = &mut self.sources[index].on_the_way;
            let arrived = on_the_way.partition_point(|&(at, _)| at <= now.mono);
            for (_, bytes) in on_the_way.drain(..arrived) {
                out.publish(index, &bytes);
                self.spare.push(bytes);
            }
        }
    }

    fn deadline(&self) -> Mono {
        let next = |source: &Source| {
            source.on_the_way.front().map_or(source.due, |&(at, _)| at.min(source.due))
        };
        self.sources.iter().map(next).min().unwrap_or(Mono(i64::MAX))
    }
}
