//! Sensor messages of a robot that drives over rough ground towards a crate, and
//! the two nodes that read them. The benchmark times this, and a test counts its allocations.

use std::f32::consts::{PI, TAU};

use safety_base::{Header, Now, Outbox, Stamp, Twist};
use safety_suite::{Config, Node, Start, wire};
use safety_wire::{Cloud, Command, Message, Odometry, Pose, Report, Scan};

const PERIOD: f64 = 0.1;
const SPEED: f64 = 1.0;
/// The scene repeats after this many sweeps.
const SWEEPS: u32 = 8;

/// Where the nodes' reports go.
#[derive(Default)]
pub struct Last(Vec<u8>);

impl Outbox<usize> for Last {
    fn publish(&mut self, output: usize, bytes: &[u8]) {
        if output == 0 {
            bytes.clone_into(&mut self.0);
        }
    }
}

pub struct Load {
    /// `lidar_monitor` and `envelope`.
    nodes: Vec<Node>,
    sweeps: Vec<Vec<[f32; 3]>>,
    ranges: Vec<f32>,
    rings: u32,
    count: u32,
    /// The sweep that is due, and room for the other messages.
    message: Vec<u8>,
    other: Vec<u8>,
    last: Last,
}

impl Load {
    /// One ring gives a `LaserScan`, and more a `PointCloud2`.
    pub fn new(rings: u32, columns: u32, hedges: bool) -> Self {
        let mut text = include_str!("robot.yaml").to_string();
        if rings > 1 {
            text = text.replace("type: scan", "type: cloud").replace("0.0, 0.3]", "0.0, 0.8]");
            text += "terrain: {vegetation_height: 0.1}";
        }
        let config = Config::parse(&text, "robot.yaml".as_ref()).unwrap();
        let mut nodes = wire(&config, &Start::default());
        nodes.retain(|node| ["lidar_monitor", "envelope"].contains(&node.name));
        let mut random = fastrand::Rng::with_seed(15);
        let sweeps = (0..SWEEPS).map(|_| sweep(rings, columns, hedges, &mut random)).collect();
        let (ranges, message, other, last) = Default::default();
        Self { nodes, sweeps, ranges, rings, count: 0, message, other, last }
    }

    /// Sends the odometry and the command, and makes the next sweep's bytes.
    pub fn prepare(&mut self) {
        self.count += 1;
        let (now, seconds) = (self.now(), PERIOD * f64::from(self.count));
        // The planner steers a little.
        let twist = Twist::new(SPEED, 0.0, 0.01 * seconds.cos());
        for stamp in [now.ros - PERIOD / 2.0, now.ros] {
            let pose = Pose::from_xyz_rpy(
                [SPEED * (stamp - Stamp(0)), 0.0, 0.0],
                [0.0, 0.0, 0.01 * seconds.sin()],
            );
            Odometry {
                header: Header { stamp, frame: "odom" },
                child_frame: "base_link",
                pose,
                twist,
            }
            .encode(&mut self.other);
            deliver(&mut self.nodes, "/odom", &self.other, now, &mut self.last);
        }
        Command { header: None, twist: twist * 2.0 }.encode(&mut self.other);
        deliver(&mut self.nodes, "/cmd_vel_in", &self.other, now, &mut self.last);

        let header = Header { stamp: now.ros - PERIOD, frame: "laser" };
        let points = &self.sweeps[(self.count % SWEEPS) as usize];
        if self.rings > 1 {
            Cloud::new(header, points).encode(&mut self.message);
            return;
        }
        self.ranges.clear();
        self.ranges.extend(points.iter().map(|[x, y, _]| (x * x + y * y).sqrt()));
        let count = points.len() as f32;
        let scan = Scan {
            header,
            angle_min: -PI,
            angle_increment: TAU / count,
            time_increment: PERIOD as f32 / count,
            scan_time: PERIOD as f32,
            range_min: 0.1,
            range_max: 50.0,
            ranges: self.ranges[..].into(),
        };
        scan.encode(&mut self.message);
    }

    /// Takes one node from the sweep's bytes to its report: 0 is the monitor and 1 the envelope.
    pub fn judge(&mut self, node: usize) {
        let now = self.now();
        deliver(&mut self.nodes[node..=node], "/scan", &self.message, now, &mut self.last);
        self.nodes[node].core.handle_tick(now, &mut self.last);
    }

    /// What the last report says of the free distance.
    pub fn verdict(&self) -> String {
        let mut report = Report::default();
        report.read(&self.last.0[8 + safety_e2e::HEADER..]).unwrap();
        report.checks.last().unwrap().to_string()
    }

    fn now(&self) -> Now {
        Now::at(Stamp::from_seconds(PERIOD * f64::from(self.count)))
    }
}

fn deliver(nodes: &mut [Node], topic: &str, bytes: &[u8], now: Now, out: &mut Last) {
    for Node { inputs, core, .. } in nodes {
        if let Some(port) = inputs.iter().position(|input| input.topic == topic) {
            core.handle_message(port, bytes, now, out).unwrap();
        }
    }
}

/// A crate that keeps 4 m ahead, trees all round at 30 m, and maybe hedges 1.5 m to each side.
fn sweep(rings: u32, columns: u32, hedges: bool, random: &mut fastrand::Rng) -> Vec<[f32; 3]> {
    let mut points = Vec::new();
    for column in 0..columns {
        let (y, x) = (TAU * column as f32 / columns as f32 - PI).sin_cos();
        for ring in 0..rings {
            let degrees =
                if rings > 1 { 40.0 * ring as f32 / (rings - 1) as f32 - 25.0 } else { 0.0 };
            let slope = degrees.to_radians().tan();
            let ground = if slope < 0.0 { (0.8 - 0.08 * random.f32()) / -slope } else { f32::MAX };
            let hedge = if hedges { (1.5 + 0.1 * random.f32()) / y.abs() } else { f32::MAX };
            let on_crate = x > 0.0 && (4.0 * y / x).abs() < 0.3 && 4.0 * slope < 0.1;
            let range =
                ground.min(hedge).min(if on_crate { 4.0 / x } else { 30.0 }) + 0.02 * random.f32();
            points.push([x * range, y * range, slope * range]);
        }
    }
    points
}
