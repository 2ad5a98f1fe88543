//! How much later a lidar shows a stop than the odometry does. That is a latency which its stamps
//! hide, or a skid which the wheels hide; both lengthen the way to a stop alike.

use glam::{Vec2, Vec3};
use safety_wire::{Beam, Columns, Sweep};

use super::series::{Line, Point, at, between, travel};
use super::stop::{ERRORS, RUN_UP};

/// Returns within this many radians of the way ahead say how far the robot has come.
const CONE: f32 = 0.05;
/// The lags that are tried, in steps of this many seconds.
const STEP: f64 = 0.005;
const STEPS: std::ops::RangeInclusive<i32> = -100..=200;
/// A surface stands still if its distance falls by a metre for each metre driven, within this
/// share and with no more scatter than this many metres.
const SCALE: f64 = 0.2;
const SCATTER: f64 = 0.05;
/// A lag that is less sure than this many seconds says nothing.
const VAGUEST: f64 = 0.15;

/// The middle return straight ahead: its seconds after the stamp, and its distance. `ahead` is the
/// robot's x axis in the sensor's frame, and `columns` is scratch space.
pub(super) fn range_ahead(sweep: &Sweep, ahead: Vec3, columns: &mut Columns) -> Option<Point> {
    let mut hits = Vec::new();
    let mut add = |time: f32, point: Vec3| {
        if point.dot(ahead) > point.length() * CONE.cos() {
            hits.push((f64::from(time), f64::from(point.dot(ahead))));
        }
    };
    match sweep {
        Sweep::Scan(scan) => {
            for (index, beam) in scan.beams().enumerate() {
                let Beam::Return(range) = beam else { continue };
                let way = Vec2::from_angle(scan.angle_min + scan.angle_increment * index as f32);
                add(scan.time_increment * index as f32, (way * range).extend(0.0));
            }
        }
        Sweep::Cloud(cloud) => {
            cloud.unpack(columns);
            let Columns { axes: [xs, ys, zs], times } = &*columns;
            for (index, ((&x, &y), &z)) in xs.iter().zip(ys).zip(zs).enumerate() {
                add(times.get(index).copied().unwrap_or(0.0), Vec3::new(x, y, z));
            }
        }
    }
    hits.sort_by(|a, b| a.1.total_cmp(&b.1));
    let time = hits.iter().map(|hit| hit.0).sum::<f64>() / hits.len() as f64;
    Some((time, hits.get(hits.len() / 2)?.1))
}

/// The least and the greatest lag that fit one stop, if the lidar faced a surface that stood still.
/// The robot's commands were zero from `start` to `end`, and it was at rest from `rest`.
pub(super) fn lag(
    ranges: &[Point],
    speeds: &[Point],
    [start, rest, end]: [f64; 3],
) -> Option<[f64; 2]> {
    let (from, until) = (start - RUN_UP, end.min(rest + 2.0));
    let travel = travel(between(speeds, from - 2.0, until));
    let ranges = between(ranges, from, until);
    let fit = |steps: i32| {
        let lag = f64::from(steps) * STEP;
        let pairs = ranges.iter().map(|&(time, range)| (at(&travel, time - lag), range));
        Some((lag, Line::through(&pairs.collect::<Vec<_>>())?))
    };
    let fits: Vec<_> = STEPS.filter_map(fit).collect();
    let (_, best) = fits.iter().min_by(|a, b| a.1.scatter.total_cmp(&b.1.scatter))?;
    let freedom = ranges.len().checked_sub(3).filter(|&freedom| freedom >= 5)?;
    let allowed = best.scatter * (1.0 + ERRORS * ERRORS / freedom as f64).sqrt();
    let fitting = || fits.iter().filter(|fit| fit.1.scatter <= allowed).map(|fit| fit.0);
    let (least, most) = (fitting().next()? - STEP, fitting().next_back()? + STEP);
    let stands = (best.slope.abs() - 1.0).abs() <= SCALE && best.scatter <= SCATTER;
    (stands && most - least <= VAGUEST).then_some([least, most])
}
