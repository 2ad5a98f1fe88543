//! The CSV files. Text from a bag stays text in a spreadsheet.

use std::fs::File;
use std::path::{Path, PathBuf};

use csv::{QuoteStyle, Writer, WriterBuilder};
use safety_suite::Stop;

use super::cannot_write;
use super::trace::History;
use crate::fleet::Totals;
use crate::{BagOutcome, Score, TopicCount};

/// A file that is being written.
pub(super) struct Table {
    path: PathBuf,
    writer: Writer<File>,
    /// The first error, after which nothing more is written.
    status: csv::Result<()>,
}

pub(super) struct Cell(String);

impl From<&str> for Cell {
    /// A spreadsheet runs a cell that starts like a formula, even between quotes.
    fn from(text: &str) -> Self {
        let runs = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let text = text.chars().map(|c| if c.is_control() { ' ' } else { c });
        Self(runs.then_some('\'').into_iter().chain(text).collect())
    }
}

impl From<f64> for Cell {
    /// Empty unless it is finite.
    fn from(number: f64) -> Self {
        Self(if number.is_finite() { number.to_string() } else { String::new() })
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self(flag.to_string())
    }
}

impl Table {
    pub fn create(path: &Path, columns: &[&str]) -> Result<Self, String> {
        // Quotes also keep a cell whole where the spreadsheet splits at semicolons.
        let writer = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_path(path);
        let mut writer = writer.map_err(|cause| cannot_write(path, cause))?;
        Ok(Self { path: path.into(), status: writer.write_record(columns), writer })
    }

    pub fn add(&mut self, cells: impl IntoIterator<Item = Cell>) {
        if self.status.is_ok() {
            self.status = self.writer.write_record(cells.into_iter().map(|cell| cell.0));
        }
    }

    pub fn finish(mut self) -> Result<(), String> {
        let status = self.status.and_then(|()| Ok(self.writer.flush()?));
        status.map_err(|cause| cannot_write(&self.path, cause))
    }
}

macro_rules! row {
    ($($cell:expr),* $(,)?) => { [$(Cell::from($cell)),*] };
}

fn save<const N: usize>(
    path: &Path,
    columns: [&str; N],
    rows: impl Iterator<Item = [Cell; N]>,
) -> Result<(), String> {
    let mut table = Table::create(path, &columns)?;
    rows.for_each(|row| table.add(row));
    table.finish()
}

pub(super) fn stops(path: &Path, bags: &[BagOutcome]) -> Result<(), String> {
    let rows = bags.iter().flat_map(|BagOutcome { bag, outcome }| {
        outcome.summary.stops.iter().map(move |stop| {
            let Stop { start_s, end_s, kind, source, check, cause, latched } = stop;
            row![&**bag, *start_s, *end_s, *kind, &**source, &**check, *latched, &**cause]
        })
    });
    save(path, ["bag", "start_s", "end_s", "kind", "source", "check", "latched", "cause"], rows)
}

pub(super) fn topics(path: &Path, topics: &[TopicCount]) -> Result<(), String> {
    let rows = topics.iter().map(|topic| {
        let TopicCount { name, type_name, messages, rejected, first_rejection, used } = topic;
        let why = first_rejection.as_deref().unwrap_or_default();
        row![&**name, &**type_name, *messages as f64, *used, *rejected as f64, why]
    });
    save(path, ["name", "type", "messages", "used", "rejected", "first_rejection"], rows)
}

pub(super) fn checks(path: &Path, checks: &[History]) -> Result<(), String> {
    let rows =
        checks.iter().map(|History { source, check, part, value, limit, seconds, .. }| {
            let ([least, most], [low, high]) = (value.range(), limit.range());
            let [ok, warn, unchecked, bad] = *seconds;
            row![&**source, &**check, &**part, least, most, low, high, ok, warn, unchecked, bad]
        });
    #[rustfmt::skip]
    let columns = [
        "source", "check", "part", "value_min", "value_max", "limit_min", "limit_max",
        "ok_s", "warn_s", "unchecked_s", "bad_s",
    ];
    save(path, columns, rows)
}

pub(super) fn bags(path: &Path, bags: &[BagOutcome]) -> Result<(), String> {
    let rows = bags.iter().map(|BagOutcome { bag, outcome }| {
        // A bag that was not evaluated has no counts, rather than zeros.
        let known = |value: f64| if outcome.error.is_none() { value } else { f64::NAN };
        let Totals { duration_s, slow_s, stopped_s, stops, .. } = Totals::of([&outcome.summary]);
        let [stopped, slow, obstacles, faults] =
            [stopped_s, slow_s, stops[1] as f64, stops[2] as f64].map(known);
        let count =
            |of: fn(&Score) -> usize| outcome.score.as_ref().map_or(f64::NAN, |it| of(it) as f64);
        let (missed, late) = (count(|it| it.missed), count(|it| it.late));
        let (driven, error) = (outcome.driven_m.unwrap_or(f64::NAN), outcome.error.as_deref());
        let (whole, wrong, error) =
            (outcome.complete, count(|it| it.false_stops), error.unwrap_or(""));
        row![
            &**bag, whole, duration_s, driven, stopped, slow, obstacles, faults, missed, late,
            wrong, error
        ]
    });
    #[rustfmt::skip]
    let columns = [
        "bag", "complete", "duration_s", "driven_m", "stopped_s", "slow_s", "obstacle_stops",
        "fault_stops", "missed", "late", "false", "error",
    ];
    save(path, columns, rows)
}
