//! Compares a run with what its scenario expects.

use safety_suite::{Stop, Summary};
use safety_wire::StopKind;

use crate::Truth;
use crate::scenario::{Bounds, Expect, ExpectedStop};

impl Expect {
    /// What went otherwise, a line each.
    pub(crate) fn failures(&self, summary: &Summary, truth: &Truth) -> Vec<String> {
        let contact = truth.contact_s.map(|at| format!("the robot hit something at {at:.2} s"));
        let figures = [
            ("least_gap", self.least_gap, truth.least_gap_m.unwrap_or(f64::INFINITY)),
            ("distance", self.distance, truth.distance_m),
            ("top_speed", self.top_speed, truth.top_speed),
            ("slow", self.slow, summary.slow_s),
        ];
        let figures = figures.into_iter().filter_map(|(key, bounds, value)| {
            Some(format!("expect.{key} {}", outside(bounds, value)?))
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

fn outside(bounds: Option<Bounds>, value: f64) -> Option<String> {
    match bounds? {
        Bounds { min, .. } if value < min => Some(format!("is {value:.3}, below its min of {min}")),
        Bounds { max, .. } if value > max => Some(format!("is {value:.3}, above its max of {max}")),
        _ => None,
    }
}
