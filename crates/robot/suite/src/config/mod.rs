//! The one YAML file for live runs, replays and simulations. docs/configuration.md describes it.

mod camera;
mod e2e;
mod e2e_validate;
mod files;
mod machine;
mod outline;
mod problems;
mod reactions;
mod schema;
mod space;
mod specs;
mod text;
mod validate;
mod zones;

use std::ops::Deref;
use std::path::Path;

use safety_decision::Reactions;
use safety_envelope::{Footprint, Polygon};
use safety_rules::Rulebook;
pub use safety_syntax::suggest;

pub use self::camera::{Camera, load_rules, stored_pictures};
pub use self::e2e::{E2e, Protection};
pub(crate) use self::e2e::{End, Role};
pub(crate) use self::files::Files;
pub use self::files::split;
pub use self::machine::{BlackBox, Realtime, Record};
pub use self::outline::Scalar;
pub use self::problems::{ConfigError, Problems};
pub use self::schema::*;
pub use self::space::*;
pub use self::specs::{Signal, Specs, Stream, Target};
pub use self::text::{read, read_up_to};
pub use self::validate::{is_reserved, is_topic_name};
pub(crate) use self::validate::{plain_name, source_name};
use crate::specs::Logic;

/// In metres. No lidar clears a longer way, and the work grows with it.
const LONGEST_HORIZON: f64 = 500.0;

/// A configuration that has passed every check. It dereferences to the file's sections.
#[derive(Clone, Debug)]
pub struct Config {
    sections: Sections,
    text: String,
    pub(crate) footprint: Footprint,
    pub(crate) masks: Vec<Polygon>,
    pub(crate) all_zones: Vec<safety_envelope::Zone>,
    /// With no profile, and then with each.
    pub(crate) reactions: Vec<Reactions>,
    /// Each camera's rules, in the cameras' order.
    pub(crate) programs: Vec<Rulebook>,
    pub(crate) wants_envelope: bool,
    pub(crate) logic: Logic,
}

impl Config {
    /// Reads a file and the rule files that it names.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Self::parse(&read(path)?, path)
    }

    /// Reads a configuration's text. `path` names it in errors, and rule files start at its folder.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        Self::build(text, path, true)
    }

    /// Like `parse`, but `odometry` and `lidars` may be left out, for a recording that lacks them.
    /// Such a suite has no envelope: it judges its sensors and admits no command.
    pub fn parse_partial(text: &str, path: &Path) -> Result<Self, ConfigError> {
        Self::build(text, path, false)
    }

    /// The same with no envelope, for a recording that does not say where its lidars are.
    pub fn without_envelope(self) -> Self {
        Self { wants_envelope: false, ..self }
    }

    /// The same with the configured outline throughout, for a bag or a simulator that has no other.
    pub fn without_footprint_topic(mut self) -> Self {
        self.sections.robot.footprint_topic = None;
        self
    }

    /// The text that it was read from, and after it a copy of each file that it names.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The sources and checks that can be named, such as `front` and `front.timeout`.
    pub(crate) fn check_names(&self) -> Vec<String> {
        reactions::known(&self.sections, &self.programs)
    }

    fn build(text: &str, path: &Path, whole: bool) -> Result<Self, ConfigError> {
        let files = Files::new(split(text), path)?;
        let (text, _) = split(text);
        let mut problems = Problems::new(text, path)?;
        validate::required(whole, &mut problems);
        let mut sections: Sections = problems.deserialize(text)?;
        validate::values(&sections, &mut problems);
        if whole {
            validate::latencies(&sections, &mut problems);
        }
        e2e_validate::validate(&sections, &mut problems);

        let robot = &sections.robot;
        let corners = Some(&robot.footprint[..]).filter(|corners| !corners.is_empty());
        let outline = zones::shape("robot", "footprint", corners, robot.radius, &mut problems);
        let masks = robot
            .masks
            .iter()
            .filter_map(|mask| problems.ok("robot.masks", Polygon::new(mask)))
            .collect();
        let all_zones = zones::resolve(&sections, &mut problems);
        let programs = camera::programs(&sections, &files, &mut problems);
        let (Some(outline), Some(programs)) = (outline, programs) else {
            return Err(problems.into_error());
        };
        let reactions = reactions::resolve(&sections, &programs, &mut problems);
        validate::leaves(&sections, &outline, &mut problems);
        if !problems.is_empty() {
            return Err(problems.into_error());
        }
        if let Some(radius) = sections.robot.radius {
            sections.robot.footprint = Polygon::around_circle(radius);
        }
        let footprint = Footprint::new(outline);
        let text = text.into();
        let config = Self {
            sections,
            text,
            footprint,
            masks,
            all_zones,
            reactions,
            programs,
            wants_envelope: true,
            logic: Logic::default(),
        };
        let horizon = config.envelope_settings().map_or(0.0, |settings| settings.horizon());
        if horizon > LONGEST_HORIZON {
            let cause = format!(
                "with these speeds and delays it needs {horizon:.0} m to stop; the limit is {LONGEST_HORIZON} m"
            );
            problems.add("robot.braking", cause);
            return Err(problems.into_error());
        }
        let logic = Logic::compile(&config, &files, &mut problems);
        if !problems.is_empty() {
            return Err(problems.into_error());
        }
        Ok(Self { logic, text: config.text + &files.copies()?, ..config })
    }
}

impl Deref for Config {
    type Target = Sections;
    fn deref(&self) -> &Sections {
        &self.sections
    }
}
