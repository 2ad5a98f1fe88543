//! Drafts a configuration from a bag. `init` leaves the physical facts to the user, and a replay
//! without a configuration assumes them; all else is shared.

mod body;
mod braking;
mod cameras;
mod cast;
mod draft;
mod nav2;
mod robot;
mod sensors;
mod slip;
mod survey;
mod timing;

use safety_bag::Bag;

pub use self::braking::{Braking, BrakingTopics};
use self::cast::Cast;
pub use self::draft::Draft;
pub use self::nav2::from_nav2;
pub use self::slip::Slip;
use self::survey::Survey;
use crate::TopicCount;
use crate::clock::Clock;

/// What it means that a draft has no sensors.
pub const NO_SENSORS: &str =
    "the bag has no steady, readable topic of LaserScan, PointCloud2, Range, Image or Odometry";

/// Whom a draft is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A person, who fills in the physical facts and then drives a robot with it.
    Robot,
    /// A replay, for which they are assumed.
    Replay,
}

/// A configuration for the robot that made the bag, with the facts that no bag shows left blank.
pub fn init(bag: &Bag) -> Draft {
    init_with_progress(bag, &|_| {})
}

/// Likewise. `progress` is told the share of the bag that has been read.
pub fn init_with_progress(bag: &Bag, progress: &dyn Fn(f64)) -> Draft {
    let mut counts: Vec<_> = bag.topics().iter().map(TopicCount::from).collect();
    draft(bag, Purpose::Robot, &mut counts, progress)
}

/// The message types that a draft is made from.
pub fn drafted_types() -> impl Iterator<Item = &'static str> {
    survey::KINDS.iter().map(|&(name, _)| name)
}

/// Counts in `counts` the messages that cannot be read.
pub(crate) fn draft(
    bag: &Bag,
    purpose: Purpose,
    counts: &mut [TopicCount],
    progress: &dyn Fn(f64),
) -> Draft {
    // A robot will run with `use_sim_time`; a replay on a draft keeps to the log times.
    let clock = (purpose == Purpose::Robot).then(|| Clock::of(bag)).flatten();
    let survey = Survey::of(bag, clock, counts, progress);
    let mut left_out: Vec<_> = bag.topics().iter().filter_map(crate::topics::conversion).collect();
    let cast = Cast::of(&survey, &mut left_out);
    let mut draft = Draft::new(purpose, "a bag", left_out);
    draft.has_sensors = cast.odometry.is_some() || cast.lidars.len() + cast.cameras.len() > 0;
    draft.places_lidars = cast.lidars.iter().all(|lidar| lidar.is_placed);
    if clock.is_some() {
        draft.assume("the sensors ran on /clock: launch with use_sim_time:=true".into());
    }
    robot::write(&cast, &survey.frames, &mut draft);
    sensors::write(&cast, &mut draft);
    draft
}
