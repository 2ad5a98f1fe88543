//! From a scan to the changed command, through the launched suite and through a bare r2r relay.
//! They take turns in one run. `scripts/bench-latency` starts it.
#![expect(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::f32::consts::{PI, TAU};
use std::process::{Child, Command as Process, ExitCode, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use r2r::{PublisherUntyped, QosProfile};
use safety_base::{Stamp, Twist};
use safety_wire::{Command, Header, Message, Odometry, Pose, Scan};

const SAMPLES: usize = 1000;
const BEAMS: usize = 1080;
/// Not in step with any timer of the suite's.
const TURN: Duration = Duration::from_micros(11_300);
const PATIENCE: Duration = Duration::from_secs(20);
const PLAIN: &str = Command::type_name(false);
/// What is commanded, and what the zone leaves of it.
const SPEEDS: [f64; 2] = [0.25, 0.125];
const MORE: &str = "
zones: {near: {radius: 3.0, action: limit, max_speed: 0.125, hold: 0}}
";

/// A scan's way to a command.
struct Path {
    scans: PublisherUntyped,
    commands: LocalBoxStream<'static, Vec<u8>>,
    milliseconds: Vec<f64>,
}

/// Ends its process in order.
struct Running(Child);

fn main() -> Result<ExitCode> {
    ensure!(std::env::var_os("SAFETY_ISOLATED").is_some(), "run scripts/bench-latency");
    let is_relay = std::env::args().any(|argument| argument == "relay");
    let name = if is_relay { "relay" } else { "bench" };
    let mut ros = r2r::Node::create(r2r::Context::create()?, name, "")?;
    if is_relay {
        return relay(&mut ros);
    }
    let home = tempfile::tempdir()?;
    let config = home.path().join("robot.yaml");
    let robot = include_str!("../../tests/suite/robot.yaml").replace("rate: 10", "rate: 40");
    std::fs::write(&config, robot + MORE)?;
    let mut launch = Process::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/bringup"));
    launch.env("SAFETY_CONFIG", &config).env("ROS_HOME", home.path()).env("SAFETY_BUILT", "1");
    let _suite = Running(launch.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    let _relay = Running(Process::new(std::env::current_exe()?).arg("relay").spawn()?);

    let [suite, relay] = measure(&mut ros)?.map(|mut times| {
        times.sort_by(f64::total_cmp);
        [0.5, 0.99].map(|share| times[(share * times.len() as f64) as usize])
    });
    println!("{SAMPLES} changes each, in ms   median     99%");
    println!("bare r2r relay            {:8.3}{:8.3}", relay[0], relay[1]);
    println!("the suite                 {:8.3}{:8.3}", suite[0], suite[1]);
    println!("ratio                     {:8.2}{:8.2}", suite[0] / relay[0], suite[1] / relay[1]);
    Ok(ExitCode::from(u8::from(suite[0] > 3.0 * relay[0] || suite[1] >= 5.0)))
}

fn measure(ros: &mut r2r::Node) -> Result<[Vec<f64>; 2]> {
    let mut paths = [Path::new(ros, "/scan", "/cmd_vel")?, Path::new(ros, "/in", "/out")?];
    let (odometry, planner) =
        (publisher(ros, "/odom", Odometry::TYPE)?, publisher(ros, "/cmd_vel_in", PLAIN)?);
    let (mut answered, mut in_a_row) = (Instant::now(), 0);
    for round in 0.. {
        let header = Header { stamp: now()?, frame: "odom" };
        let (pose, twist) = (Pose::default(), Twist::ZERO);
        odometry
            .publish_raw(&Odometry { header, child_frame: "base_link", pose, twist }.to_bytes())?;
        planner.publish_raw(&command(SPEEDS[0]))?;
        for (index, path) in paths.iter_mut().enumerate() {
            std::thread::sleep(TURN / 4);
            let time = path.time(ros, round)?;
            if index == 0 {
                in_a_row = if time.is_some() { in_a_row + 1 } else { 0 };
            }
            // Once the suite has started, an answer that never comes counts as a slow one.
            if in_a_row > 20 || !path.milliseconds.is_empty() {
                answered = Instant::now();
                path.milliseconds.push(time.unwrap_or(f64::INFINITY));
            }
        }
        ensure!(answered.elapsed() < PATIENCE, "the suite does not pass the command");
        if paths.iter().all(|path| path.milliseconds.len() >= SAMPLES) {
            break;
        }
    }
    Ok(paths.map(|path| path.milliseconds))
}

impl Path {
    fn new(ros: &mut r2r::Node, scans: &str, commands: &str) -> Result<Self> {
        Ok(Self {
            scans: publisher(ros, scans, Scan::TYPE)?,
            commands: ros.subscribe_raw(commands, PLAIN, QosProfile::default())?.boxed_local(),
            milliseconds: Vec::new(),
        })
    }

    /// Sends a scan, which in every other round has something in the zone, and times the answer.
    fn time(&mut self, ros: &mut r2r::Node, round: usize) -> Result<Option<f64>> {
        let mut ranges = vec![15.0 + round as f32 * 1e-5; BEAMS];
        ranges[..20].fill([15.0, 2.5][round % 2]);
        let scan = Scan {
            header: Header { stamp: now()?, frame: "laser" },
            angle_min: -PI,
            angle_increment: TAU / BEAMS as f32,
            time_increment: 0.0,
            scan_time: 0.025,
            range_min: 0.1,
            range_max: 20.0,
            ranges: ranges[..].into(),
        };
        let bytes = scan.to_bytes();
        while self.next(ros, Duration::ZERO).is_some() {}
        let (sent, mut time) = (Instant::now(), None);
        self.scans.publish_raw(&bytes)?;
        while let Some(left) =
            (TURN * if time.is_some() { 1 } else { 5 }).checked_sub(sent.elapsed())
        {
            if let Some(bytes) = self.next(ros, left)
                && (Command::decode(&bytes, false)?.twist.x - SPEEDS[round % 2]).abs() < 1e-6
            {
                time.get_or_insert(sent.elapsed().as_secs_f64() * 1e3);
            }
        }
        Ok(time)
    }

    fn next(&mut self, ros: &mut r2r::Node, wait: Duration) -> Option<Vec<u8>> {
        self.commands.next().now_or_never().or_else(|| {
            ros.spin_once(wait);
            self.commands.next().now_or_never()
        })?
    }
}

/// The least that a node can do: one look at the scan, and a command.
fn relay(ros: &mut r2r::Node) -> Result<ExitCode> {
    let commands = publisher(ros, "/out", PLAIN)?;
    let mut scans = ros.subscribe_raw("/in", Scan::TYPE, QosProfile::default())?.boxed_local();
    let answers = SPEEDS.map(command);
    loop {
        ros.spin_once(Duration::from_secs(1));
        while let Some(bytes) = scans.next().now_or_never().flatten() {
            let first = Scan::decode(&bytes)?.beams().next().context("no beam")?;
            let is_near = first == safety_wire::Beam::Return(2.5);
            commands.publish_raw(&answers[usize::from(is_near)])?;
        }
    }
}

fn publisher(ros: &mut r2r::Node, topic: &str, type_name: &str) -> Result<PublisherUntyped> {
    Ok(ros.create_publisher_untyped(topic, type_name, QosProfile::default())?)
}

fn command(speed: f64) -> Vec<u8> {
    Command { header: None, twist: Twist::new(speed, 0.0, 0.0) }.encode(&mut Vec::new()).into()
}

fn now() -> Result<Stamp> {
    Ok(Stamp(SystemTime::UNIX_EPOCH.elapsed()?.as_nanos() as i64))
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = Process::new("kill").args(["-INT", &self.0.id().to_string()]).status();
        let _ = self.0.wait();
    }
}
