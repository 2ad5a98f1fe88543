//! Compares a run with what its scenario expects.

use safety_suite::Stop;
use safety_wire::StopKind;

use crate::Outcome;
use crate::scenario::{Bounds, Expect, ExpectedStop};

/// A key, its bounds, and how a run's value is found.
type Figure = (&'static str, Option<Bounds>, fn(&Outcome) -> f64);

impl Expect {
    pub(crate) fn figures(&self) -> [Figure; 14] {
        [
            ("least_gap", self.least_gap, |run| run.truth.least_gap_m.unwrap_or(f64::INFINITY)),
            ("path_gap", self.path_gap, |run| run.truth.path_gap_m.unwrap_or(f64::INFINITY)),
            ("side_gap", self.side_gap, |run| run.truth.side_gap_m.unwrap_or(f64::INFINITY)),
            ("contact_speed", self.contact_speed, |run| run.truth.contact_speed.unwrap_or(0.0)),
            ("brushed", self.brushed, |run| run.truth.brushed_s),
            ("distance", self.distance, |run| run.truth.distance_m),
            ("top_speed", self.top_speed, |run| run.truth.top_speed),
            ("speed_share", self.speed_share, Outcome::speed_share),
            ("tilt", self.tilt, |run| run.truth.tilt),
            ("reversals", self.reversals, |run| run.truth.reversals.into()),
            ("restarts", self.restarts, |run| run.truth.restarts.into()),
            ("slow", self.slow, |run| run.summary.slow_s),
            ("end_x", self.end_x, |run| end(run)[0]),
            ("end_y", self.end_y, |run| end(run)[1]),
        ]
    }

    /// What went otherwise, a line each.
    pub(crate) fn failures(&self, outcome: &Outcome) -> Vec<String> {
        let Outcome { summary, truth, .. } = outcome;
        let contact = truth.contact_s.filter(|_| self.contact_speed.is_none());
        let contact = contact.map(|at| format!("the robot hit something at {at:.2} s"));
        let figures = self.figures().into_iter().filter_map(|(key, bounds, value)| {
            Some(format!("expect.{key} {}", outside(bounds, value(outcome))?))
        });
        let mut failures: Vec<String> = contact.into_iter().chain(figures).collect();

        let Some(expected) = &self.stops else { return failures };
        let mut stops = summary.stops.iter().filter(|stop| stop.kind != StopKind::Startup.name());
        for (index, expected) in expected.iter().enumerate() {
            match stops.next() {
                Some(stop) => failures.extend(
                    expected.differences(stop).map(|how| format!("expect.stops[{index}].{how}")),
                ),
                None => failures.push(format!("expect.stops[{index}] did not happen")),
            }
        }
        failures.extend(stops.map(|Stop { start_s, cause, .. }| {
            format!("expect.stops does not list the stop at {start_s:.2} s: {cause}")
        }));
        failures
    }
}

impl ExpectedStop {
    fn differences(&self, stop: &Stop) -> impl Iterator<Item = String> {
        let other = |expected: Option<&str>, found: &str| {
            let expected = expected.filter(|&expected| expected != found)?;
            Some(format!("is {found}, not {expected}"))
        };
        let word = |flag| if flag { "true" } else { "false" };
        [
            ("kind", other(self.kind.as_deref(), stop.kind)),
            ("source", other(self.source.as_deref(), &stop.source)),
            ("check", other(self.check.as_deref(), &stop.check)),
            ("latched", other(self.latched.map(word), word(stop.latched))),
            ("start", outside(self.start, stop.start_s)),
            ("end", outside(self.end, stop.end_s)),
        ]
        .into_iter()
        .filter_map(|(key, how)| Some(format!("{key} {}", how?)))
    }
}

fn end(run: &Outcome) -> [f64; 2] {
    run.samples.last().map_or([0.0; 2], |sample| sample.position)
}

fn outside(bounds: Option<Bounds>, value: f64) -> Option<String> {
    match bounds? {
        Bounds { min, .. } if value < min => Some(format!("is {value:.3}, below its min of {min}")),
        Bounds { max, .. } if value > max => Some(format!("is {value:.3}, above its max of {max}")),
        _ => None,
    }
}
