//! `safety stl`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use safety_stl::{Formula, Trace, TraceError};
use serde::Serialize;

use crate::table::{self, Decimal, Table};
use crate::{output, status};

/// Judge a trace by a formula of signal temporal logic.
///
/// Bounds are seconds if the trace has a `time` column, and otherwise count rows.
#[derive(clap::Args)]
pub struct Args {
    /// Such as "always(speed > 1 implies eventually[0,2s](gap >= 3))"
    #[arg(allow_hyphen_values = true)]
    formula: String,
    /// A CSV file with a column for each signal
    trace: PathBuf,
    /// The decimal sign, for a file whose numbers can be read either way
    #[arg(long)]
    decimal: Option<Decimal>,
    /// Print the verdict and every row's robustness as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict {
    satisfied: bool,
    robustness: Vec<Robustness>,
    /// The first row at which what must always hold does not, counted from 0.
    first_violation: Option<usize>,
}

#[derive(Serialize)]
struct Robustness(#[serde(serialize_with = "safety_lab::number_or_word")] f64);

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let formula = Formula::parse(&args.formula)?;
    let names: Vec<_> = formula.signals().collect();
    ensure!(!names.is_empty(), "the formula reads no signal");
    let file = || args.trace.display().to_string();
    let Table { columns, times, lines } = table::read(&args.trace, &names, args.decimal)?;
    let trace = times.map_or_else(Trace::untimed, Trace::timed);
    let trace = names.iter().zip(columns).fold(trace, |trace, (name, it)| trace.with(name, it));
    let at = |row: usize, why| anyhow!("{}: line {}: {why}", file(), lines[row]);
    let verdict = judge(&formula, &trace).map_err(|error| match error {
        TraceError::Time(row) => at(row, "the time is not later than in the row above"),
        TraceError::Undefined(row) => at(row, "a compared value is not a number, as 0/0 is not"),
        TraceError::Formula(report) => report.into(),
        error => anyhow!("{}: {error}", file()),
    })?;
    if args.json {
        output::json(&verdict)?;
    } else {
        output::text(describe(&verdict, &trace, &lines))?;
    }
    Ok(status(verdict.satisfied))
}

fn judge(formula: &Formula, trace: &Trace) -> Result<Verdict, TraceError> {
    let each = formula.invariant().map(|inner| inner.holds(trace)).transpose()?;
    Ok(Verdict {
        satisfied: formula.holds(trace)?[0],
        robustness: formula.robustness(trace)?.into_iter().map(Robustness).collect(),
        first_violation: each.and_then(|each| each.iter().position(|holds| !holds)),
    })
}

fn describe(verdict: &Verdict, trace: &Trace, lines: &[u64]) -> String {
    let word = if verdict.satisfied { "satisfied" } else { "violated" };
    // Rounding hides the last bits of a subtraction.
    let margin: f64 = format!("{:.9e}", verdict.robustness[0].0).parse().unwrap_or_default();
    let mut text = format!("{word}, with robustness {margin}\n");
    if let Some(row) = verdict.first_violation {
        let time = trace.times().map_or(String::new(), |times| format!(", at {} s", times[row]));
        text += &format!("it first fails on line {}{time}\n", lines[row]);
    }
    let bounds = match trace.times() {
        Some(_) => "bounds are seconds",
        None => "bounds count rows, since there is no `time` column",
    };
    format!("{text}{} rows; {bounds}", lines.len())
}
