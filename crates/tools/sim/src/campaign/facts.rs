//! A random robot: what is true of it, and what the suite is told.

use std::f64::consts::TAU;
use std::fmt::Write;

use fastrand::Rng;
use safety_suite::config::Drive;
use safety_suite::round;

/// A term of the braking law. To leave one out, the suite is told a configuration without it, while
/// the simulated robot and the oracle keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// V: told that nothing approaches.
    ObstacleSpeed,
    /// τ: told the shortest timeout that a configuration may have.
    Timeout,
    /// Ta: told that the base acts at once.
    Delay,
    /// a: told to date each sweep by its arrival.
    ScanAge,
    /// e_v: told that the base never exceeds a command.
    SpeedError,
    /// e_d: told that ranges are exact.
    RangeError,
    /// m: told to keep no margin.
    Margin,
    /// Told to keep none across the path.
    SideMargin,
    /// b: told that the brakes are half as strong again.
    Braking,
    /// W: after a push, the odometry reads zero.
    SpeedBound,
}

impl Term {
    /// All of them, with the names that users give.
    pub const ALL: [(&str, Self); 10] = [
        ("obstacle_speed", Self::ObstacleSpeed),
        ("timeout", Self::Timeout),
        ("delay", Self::Delay),
        ("scan_age", Self::ScanAge),
        ("speed_error", Self::SpeedError),
        ("range_error", Self::RangeError),
        ("margin", Self::Margin),
        ("side_margin", Self::SideMargin),
        ("braking", Self::Braking),
        ("speed_bound", Self::SpeedBound),
    ];
}

/// Random numbers that read well in a file.
pub(super) struct Dice(pub Rng);

impl Dice {
    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        round(least + (most - least) * self.0.f64())
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.0.f64() < chance
    }

    pub fn sign(&mut self) -> f64 {
        if self.0.bool() { 1.0 } else { -1.0 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    /// Mostly a usual value, and sometimes one so large that the gate's reserve cannot hide it.
    fn term(&mut self, least: f64, usual: f64, large: f64) -> f64 {
        if self.chance(0.2) { self.between(large / 2.0, large) } else { self.between(least, usual) }
    }

    /// An error of at most `most`, as a bias and a noise. It is often all bias.
    fn error(&mut self, most: f64) -> (f64, f64) {
        let some = self.between(0.0, 1.0);
        let bias = most * self.pick(&[0.0, some, 1.0, 1.0]);
        (bias, most - bias)
    }
}

pub(super) struct Facts {
    pub drive: Drive,
    /// How far the body reaches from its frame's origin.
    pub front: f64,
    pub rear: f64,
    pub side: f64,
    pub max_speed: f64,
    pub braking: f64,
    pub delay: f64,
    pub timeout: f64,
    pub latency: f64,
    pub margin: f64,
    pub side_margin: f64,
    pub range_error: f64,
    pub obstacle_speed: f64,
    /// Whether the story pushes the robot.
    pub pushed: bool,
    speed_error: f64,
}

impl Facts {
    pub fn draw(dice: &mut Dice) -> Self {
        let margin = dice.between(0.15, 0.4);
        Self {
            drive: dice.pick(&[Drive::Differential, Drive::Ackermann, Drive::Omni]),
            front: dice.between(0.3, 0.9),
            rear: dice.between(0.2, 0.6),
            side: dice.between(0.2, 0.45),
            max_speed: dice.between(0.8, 2.5),
            braking: round(0.3 * 8f64.powf(dice.between(0.0, 1.0))),
            delay: dice.term(0.0, 0.15, 0.7),
            timeout: dice.term(0.05, 0.5, 1.5),
            latency: dice.term(0.0, 0.1, 0.6),
            margin,
            side_margin: dice.between(0.03, margin / 3.0),
            range_error: dice.term(0.01, 0.04, 0.25),
            obstacle_speed: 0.0,
            pushed: false,
            speed_error: dice.term(0.0, 0.05, 0.6),
        }
    }

    /// From the origin to the farthest corner.
    pub fn radius(&self) -> f64 {
        self.front.max(self.rear).hypot(self.side)
    }

    /// When the suite has waited out the commands from before its start, at the earliest.
    pub fn ready(&self) -> f64 {
        round(self.delay + self.timeout + self.latency + 0.3)
    }

    /// The configuration, and the story's sections on the base, the sensors and the network. The same
    /// dice are thrown whichever term is left out.
    pub fn write(&self, dice: &mut Dice, without: Option<Term>) -> (String, String) {
        let &Self { front, rear, side, max_speed, braking, delay, timeout, latency, .. } = self;
        let told = |term, truth: f64, lie: f64| if without == Some(term) { lie } else { truth };
        let mut corners = vec![[front, side], [-rear, side], [-rear, -side], [front, -side]];
        match dice.0.u8(..4) {
            0 => corners.push([round(front / 2.0), 0.0]),
            1 => {
                corners[0][0] = round(front / 2.0);
                corners.push([front, 0.0]);
            }
            _ => {}
        }
        let (drive, lock) = (format!("{:?}", self.drive).to_lowercase(), dice.between(0.8, 2.5));
        let mut config = format!("robot:\n  drive: {drive}\n  footprint: {corners:?}\n");
        if self.drive == Drive::Ackermann {
            let _ = writeln!(config, "  min_turn_radius: {lock}");
        }
        let odometry_error = dice.between(0.0, 0.05);
        let (cloud, view) = dice.pick(&[(true, TAU), (false, 4.712), (false, TAU), (false, TAU)]);
        let cloud = cloud && dice.chance(0.3);
        let _ = write!(
            config,
            "  height: 1.0
  ground: 0.0
  max_speed: {max_speed}
  max_turn_rate: 1.5
  holds_curvature: {}
  braking: {}
  speed_error: {}
  actuation_delay: {}
  command_timeout: {}
envelope:
  margin: {}
  side_margin: {}
  obstacle_speed: {}
  min_object: {{width: 0.1, height: 0.4}}
  blind_speed: 0
terrain: {{confirm_scans: {}}}
command: {{input: {{topic: /cmd_vel_in}}, output: {{topic: /cmd_vel}}}}
odometry: {{topic: /odom, rate: {}, speed_error: {odometry_error}, timeout: 1}}
lidars:
  lidar:
    topic: /lidar
    type: {}
    rate: {}
    timeout: 1
    empty_scan: ok
    stamps: {}
    stamp_offset: 0
    range_error: {}
    mount: {{xyz: [{}, {}, 0.3], rpy: [0, 0, 0]}}
decision:
  hold: {}
  resume_after: 0
  ramp: 1000
  # No monitor may save the robot: the law alone is on trial.
  reactions: {{lidar: {{warn: ignore, bad: ignore}}, odometry: {{warn: ignore, bad: ignore}}}}
",
            dice.chance(0.5),
            told(Term::Braking, braking, round(1.5 * braking)),
            told(Term::SpeedError, self.speed_error, 0.0),
            told(Term::Delay, delay, 0.0),
            told(Term::Timeout, timeout, 0.04),
            told(Term::Margin, self.margin, 0.0),
            told(Term::SideMargin, self.side_margin, 0.0),
            told(Term::ObstacleSpeed, self.obstacle_speed, 0.0),
            dice.pick(&[1, 1, 3]),
            dice.pick(&[20, 20, 50]),
            if cloud { "cloud" } else { "scan" },
            dice.pick(&[10, 10, 15]),
            if without == Some(Term::ScanAge) { "arrival" } else { "header" },
            told(Term::RangeError, self.range_error, 0.0),
            dice.between(-0.1, 0.1),
            dice.between(-0.1, 0.1),
            dice.pick(&[0.04, 0.1]),
        );

        let ((range_bias, range_noise), (speed_bias, speed_noise)) =
            (dice.error(self.range_error), dice.error(odometry_error));
        let speed_bias =
            if self.pushed { told(Term::SpeedBound, speed_bias, 50.0) } else { speed_bias };
        let lossy = if dice.chance(0.4) { 1.0 } else { 0.0 };
        let story = format!(
            "base:
  acceleration: {}
  braking: {braking}
  speed_error: {}
  actuation_delay: {}
  command_timeout: {timeout}
sensors:
  lidar: {{latency: {latency}, bias: {range_bias}, noise: {range_noise}, field_of_view: {view}, {}}}
  odometry: {{latency: {}, bias: -{speed_bias}, noise: {speed_noise}}}
network: {{loss: {}, delay: {}, output_loss: {}}}
expect: {{path_gap: {{min: {}}}, side_gap: {{min: {}}}}}
",
            dice.pick(&[1, 3, 1000, 1000]),
            self.speed_error,
            delay * dice.pick(&[0.0, 0.5, 1.0, 1.0, 1.0, 1.0]),
            if cloud { "columns: 720, rows: 5, elevation: [-0.1, 0.1]" } else { "columns: 540" },
            dice.between(0.0, 0.05),
            lossy * dice.between(0.0, 0.4),
            lossy * dice.between(0.0, 0.04),
            dice.pick(&[0.0, 0.3, 1.0]),
            self.margin,
            self.side_margin,
        );
        (config, story)
    }
}
