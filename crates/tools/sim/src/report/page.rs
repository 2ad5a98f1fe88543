//! A run as one HTML page, with no script and no link to any other file.

use safety_suite::Stop;

use crate::{Outcome, Sample};

/// The plot's size, in the units of its view box.
const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 220.0;
const MOST_POINTS: usize = 900;

/// The page. `summary` is a sentence for its top.
pub fn page(title: &str, summary: &str, outcome: &Outcome) -> String {
    let (samples, duration) = (&outcome.samples, outcome.summary.duration_s);
    let top = super::ceiling(outcome);
    let x = |time: f64| time / duration * WIDTH;
    let line = |of: fn(&Sample) -> f64| -> String {
        let point = |s: &Sample| format!("{:.1},{:.1} ", x(s.time), HEIGHT * (1.0 - of(s) / top));
        samples.iter().step_by(samples.len().div_ceil(MOST_POINTS).max(1)).map(point).collect()
    };
    let (speed, asked) = (line(|sample| sample.speed), line(|sample| sample.asked));

    let starts: Vec<&Sample> = samples.chunk_by(|a, b| a.mode == b.mode).map(|s| &s[0]).collect();
    let ends = starts.iter().skip(1).map(|sample| sample.time).chain([duration]);
    let band = |(start, end): (&&Sample, f64)| {
        let (mode, left, width) = (start.mode.name(), x(start.time), x(end - start.time));
        let label = if width > 45.0 { mode } else { "" };
        format!(
            "<rect class='{mode}' x='{left:.1}' width='{width:.1}' height='{HEIGHT}'>\
             <title>{mode}</title></rect><text x='{:.1}' y='-8'>{label}</text>\n",
            left + width / 2.0
        )
    };
    let bands: String = starts.iter().zip(ends).map(band).collect();
    let tick = |share: f64| {
        let time = duration * share;
        format!("<text x='{:.1}' y='{}'>{time:.1} s</text>", x(time), HEIGHT + 18.0)
    };
    let ticks = [0.0, 0.25, 0.5, 0.75, 1.0].map(tick).concat();

    let row = |Stop { start_s, end_s, kind, cause, .. }: &Stop| {
        format!("<tr><td>{start_s:.2}<td>{end_s:.2}<td>{kind}<td>{}\n", escape(cause))
    };
    let rows: String = outcome.summary.stops.iter().map(row).collect();
    let failure = |text: &String| format!("<p class=failure>Failed: {}</p>\n", escape(text));
    let failures: String = outcome.failures.iter().map(failure).collect();
    format!(
        include_str!("page.html"),
        title = escape(title),
        summary = escape(summary),
        failures = failures,
        bands = bands,
        ticks = ticks,
        top = top,
        asked = asked,
        speed = speed,
        rows = rows,
    )
}

/// For an element's content only.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
