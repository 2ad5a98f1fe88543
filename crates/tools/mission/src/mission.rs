//! A mission that has passed every check, with its flow functions.

use std::path::Path;

use glam::DVec2;
use safety_suite::Config;
use safety_syntax::{Diagnostic, Report, Span};

use crate::ast::File;
use crate::derive;
use crate::field::{Field, Leg, Obstacle};
use crate::flow::Flow;
use crate::limits::Limits;
use crate::parser::parse;
use crate::route::Route;
use crate::search::Corners;
use crate::settings::{Settings, missing, points};
use crate::values::Values;

const MOST_STEPS: f64 = 100_000.0;
const USUAL_STEP: f64 = 0.25;
/// So many samples place a probability of 0.9 within 0.008.
const LEAST_SAMPLES: usize = 10_000;
/// A stricter guarantee gets samples enough for so many failures at the probability that it requires.
const FAILURES: f64 = 100.0;

/// What takes the place of a mission's own lines.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// For `config`.
    pub config: Option<Config>,
    /// For `slip`.
    pub slip: Option<[f64; 2]>,
}

/// A mission, ready to be answered.
#[derive(Debug)]
pub struct Mission {
    pub(crate) flows: Vec<Flow>,
    pub(crate) field: Field,
    pub(crate) start: [f64; 2],
    pub(crate) region: Option<Corners>,
    /// Seconds in a step, and the steps until the deadline.
    pub(crate) step: f64,
    pub(crate) steps: usize,
    /// What the guarantee requires.
    pub(crate) probability: f64,
    /// How many samples should cap an approximate prediction.
    pub(crate) samples: usize,
    pub(crate) route: Option<Route>,
    pub(crate) config: Option<Config>,
    /// Of its `mission` or `waypoints`.
    pub(crate) span: Span,
    name: String,
    text: String,
}

impl Mission {
    /// Reads a mission's text. `path` names it in errors, and its `config` starts at that folder.
    pub fn parse(text: &str, path: &Path, given: Given) -> Result<Self, Report> {
        let name = path.display().to_string();
        let mut whole = text.to_owned();
        let mission = Self::build(text, path, given, &mut whole);
        let mission = mission.map_err(|mistake| Report::new(&name, &whole, vec![mistake]))?;
        Ok(Self { name, text: whole, ..mission })
    }

    /// Its text, followed by the processes that its waypoints stand for.
    pub fn expanded(&self) -> &str {
        &self.text
    }

    pub(crate) fn report(&self, mistake: Diagnostic) -> Report {
        Report::new(&self.name, &self.text, vec![mistake])
    }

    fn build(
        text: &str,
        path: &Path,
        given: Given,
        whole: &mut String,
    ) -> Result<Self, Diagnostic> {
        let file = parse(text)?;
        let mut values = Values::new(&file);
        let settings = Settings::evaluate(&mut values)?;
        let span = subject(&file)?;
        let needed = |name| settings.number(name).ok_or_else(|| missing(name, span));
        let config = match (given.config, file.config) {
            (None, Some((name, span))) => {
                let config = Config::load(&path.with_file_name(name));
                Some(config.map_err(|error| Diagnostic::new(span, error.to_string()))?)
            }
            (config, _) => config,
        };
        let limits = config.as_ref().map(Limits::of).transpose();
        let limits = limits.map_err(|problem| Diagnostic::new(span, problem))?;

        let mut waypoints = points(settings.get("waypoints").unwrap_or_default());
        let start = settings.point("start").or(waypoints.first().copied());
        let start = start.ok_or_else(|| missing("start", span))?;
        let goal = settings.point("goal").or(waypoints.last().copied());
        let goal = goal.ok_or_else(|| missing("goal", span))?;
        waypoints.insert(0, start);
        let step = settings.number("step").unwrap_or(USUAL_STEP);
        let steps = (needed("deadline")? / step + 1e-9).floor();
        if steps > MOST_STEPS {
            let message = format!("this is over {MOST_STEPS} steps away; give a longer `step`");
            return Err(Diagnostic::new(settings.span("deadline"), message));
        }
        let speeds = settings.number("speed").into_iter().chain(limits.as_ref().map(|it| it.speed));
        let speed = speeds.reduce(f64::min);
        let slip = given.slip.or(settings.point("slip").map(Into::into));

        let mut field = Field { goal, within: needed("within")?, ..Field::default() };
        surround(&mut field, &settings, &waypoints)?;
        let mut route = None;
        if file.mission.is_none() {
            let speed = speed.ok_or_else(|| missing("speed", span))?;
            let slip = slip.ok_or_else(|| missing("slip", span))?;
            let new = Route::new(
                &waypoints,
                speed,
                slip,
                settings.number("fix"),
                limits.as_ref(),
                &mut field,
            );
            whole.push_str(&route.insert(new.map_err(|it| Diagnostic::new(span, it))?).processes());
        } else if let Some(limits) = &limits {
            field.obstacles.iter_mut().for_each(|it| it.reach = limits.reach(it.radius, true));
        }

        let mut named = values.settings;
        named.extend([("start", start.to_array().into()), ("goal", goal.to_array().into())]);
        named.insert("step", vec![step]);
        named.extend(speed.map(|speed| ("speed", vec![speed])));
        named.extend(slip.map(|slip| ("slip", slip.into())));
        let file = parse(whole)?;
        let mut values = Values { settings: named, start_is_free: true, ..Values::new(&file) };
        let flows =
            derive::flows(&mut values, file.mission.as_ref().ok_or_else(|| nothing(span))?)?;
        // Otherwise the answer would seem to allow for them.
        for name in ["speed", "slip", "fix"] {
            if route.is_none() && values.settings.contains_key(name) && !values.named.contains(name)
            {
                let span = file.setting(name).map_or(span, |setting| setting.span);
                let message = format!("no process names `{name}`, so the one given has no effect");
                return Err(Diagnostic::new(span, message));
            }
        }
        let probability = needed("probability")?;
        let corners = settings.get("region").map(points);
        Ok(Self {
            flows,
            field,
            start: start.into(),
            region: corners.map(|two| [two[0].min(two[1]).into(), two[0].max(two[1]).into()]),
            step,
            steps: steps as usize,
            probability,
            samples: LEAST_SAMPLES.max((FAILURES / (1.0 - probability)) as usize),
            route,
            config,
            span,
            name: String::new(),
            text: String::new(),
        })
    }
}

/// The place of the one line that says what the robot does.
fn subject(file: &File<'_>) -> Result<Span, Diagnostic> {
    match (&file.mission, file.setting("waypoints")) {
        (Some(mission), None) => Ok(mission.span),
        (None, Some(waypoints)) => Ok(waypoints.span),
        (Some(mission), Some(_)) => Err(nothing(mission.span)),
        (None, None) => Err(nothing(Span::default())),
    }
}

fn nothing(span: Span) -> Diagnostic {
    Diagnostic::new(span, "give either `waypoints (X, Y), (X, Y)` or `mission PROCESS`")
}

/// Adds the corridor and the obstacles. The first of the waypoints is the start.
fn surround(field: &mut Field, settings: &Settings, waypoints: &[DVec2]) -> Result<(), Diagnostic> {
    if let Some([half_width, line @ ..]) = settings.get("corridor") {
        field.half_width = *half_width;
        field.set_legs(match (line, waypoints) {
            ([], &[start]) => Leg::through(&[start, field.goal]),
            ([], waypoints) => Leg::through(waypoints),
            (line, _) => Leg::through(&points(line)),
        });
        if field.legs.is_empty() {
            return Err(Diagnostic::new(
                settings.span("corridor"),
                "it needs two different points",
            ));
        }
    }
    let obstacle =
        |it: &[f64]| Obstacle { centre: DVec2::from_slice(it), radius: it[2], reach: it[2] };
    field.obstacles = settings.all("obstacle").map(obstacle).collect();
    Ok(())
}
