//! Reads columns of numbers from CSV, as people and spreadsheets save it. What could be read in two
//! ways is refused.

mod header;
mod number;

use std::path::Path;

use anyhow::{Context, bail, ensure};
use csv::StringRecord;
use safety_suite::config::read_up_to;

use self::header::Header;
pub use self::number::Decimal;

/// In MiB: some ten million rows.
const LARGEST_FILE: u64 = 1024;
/// What a row that sums up the others starts with.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

pub struct Table {
    /// In the order in which they were asked for.
    pub columns: Vec<Vec<f64>>,
    /// In seconds, if there is a `time` column.
    pub times: Option<Vec<f64>>,
    /// The line that each row is on.
    pub lines: Vec<u64>,
}

/// The wanted columns in one convention, up to the first cell that it cannot read.
struct Reading {
    decimal: Decimal,
    columns: Vec<Vec<f64>>,
    failure: Option<(u64, String)>,
}

/// Reads the columns `names`, and the `time` column if there is one. Others may hold anything.
pub fn read(path: &Path, names: &[&str], decimal: Option<Decimal>) -> anyhow::Result<Table> {
    let text = read_up_to(path, LARGEST_FILE)?;
    parse(&text, names, decimal).with_context(|| path.display().to_string())
}

fn parse(text: &str, names: &[&str], decimal: Option<Decimal>) -> anyhow::Result<Table> {
    ensure!(!text.contains('\0'), "it is not text; save the sheet as CSV");
    // The CSV reader counts only line feeds as lines, and none that it skips.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let header = Header::find(&text, names).context("it is empty")?;
    let mut places = names.iter().map(|name| header.signal(name)).collect::<Result<Vec<_>, _>>()?;
    let time = header.time()?;
    places.extend(time.map(|(place, _)| place));

    let wanted = |it: &Decimal| decimal.is_none_or(|given| given == *it);
    let start = |decimal| Reading { decimal, columns: vec![vec![]; places.len()], failure: None };
    let mut readings: Vec<_> =
        [Decimal::Point, Decimal::Comma].into_iter().filter(wanted).map(start).collect();
    let (mut lines, mut has_comma) = (Vec::new(), false);
    for (line, row) in rows(&text, header.separator).skip(header.row + 1) {
        if is_note(&row) {
            continue;
        } else if row.iter().skip(header.titles.len()).any(|cell| !cell.is_empty()) {
            bail!("line {line} has more cells than the header; are its decimal commas unquoted?");
        } else if header.separator == b' ' && row.len() < header.titles.len() {
            bail!("line {line} has fewer cells than the header has words; separate them by commas");
        } else if SUMMARIES
            .iter()
            .any(|word| row[0].trim_end_matches(':').eq_ignore_ascii_case(word))
        {
            bail!("line {line} starts with `{}`, so it is no sample; delete it", &row[0]);
        }
        lines.push(line);
        has_comma |= places.iter().any(|&place| row.get(place).is_some_and(|it| it.contains(',')));
        readings.iter_mut().for_each(|reading| reading.add(line, &row, &places, &header));
    }
    // Without a comma in sight, a point groups thousands only where a comma cannot separate cells.
    if !has_comma && (b", ".contains(&header.separator) || header.titles.len() == 1) {
        readings.truncate(1);
    }
    let mut columns = choose(readings, &lines)?;
    let times = time.and_then(|(_, per_second)| {
        Some(columns.pop()?.into_iter().map(|time| time / per_second).collect())
    });
    Ok(Table { columns, times, lines })
}

/// Each row that is not blank, with its line.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text that is in memory and UTF-8 always reads.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(move |mut row| {
        let (line, byte) = row.position().map_or((0, 0), |at| (at.line(), at.byte() as usize));
        let skipped = text.as_bytes()[byte..].iter().take_while(|&&it| it == b'\n').count();
        if separator == b' ' {
            row = row.iter().filter(|cell| !cell.is_empty()).collect();
        }
        (line + skipped as u64, row)
    })
}

/// A comment. A spreadsheet's `#N/A` is none.
fn is_note(row: &StringRecord) -> bool {
    &row[0] == "#" || row[0].starts_with("# ")
}

/// The one convention that reads every cell, or several that agree.
fn choose(mut readings: Vec<Reading>, lines: &[u64]) -> anyhow::Result<Vec<Vec<f64>>> {
    // The one that got furthest has the real mistake.
    readings.sort_by_key(|it| std::cmp::Reverse(it.failure.as_ref().map_or(u64::MAX, |it| it.0)));
    let best = readings.remove(0);
    if let Some((line, why)) = best.failure {
        bail!("line {line}: {why}");
    }
    for other in readings.iter().filter(|other| other.failure.is_none()) {
        let columns = best.columns.iter().zip(&other.columns);
        let mut cells = columns.flat_map(|(a, b)| a.iter().zip(b).zip(lines));
        if let Some(((a, b), line)) = cells.find(|((a, b), _)| a != b) {
            bail!("line {line}: a number may be {a} or {b}; give `--decimal point` or `comma`");
        }
    }
    Ok(best.columns)
}

impl Reading {
    fn add(&mut self, line: u64, row: &StringRecord, places: &[usize], header: &Header) {
        for (column, &place) in self.columns.iter_mut().zip(places) {
            if self.failure.is_some() {
                return;
            }
            let (cell, title) = (row.get(place).unwrap_or_default(), &header.titles[place]);
            let why = match self.decimal.read(cell) {
                Some(number) => {
                    column.push(number);
                    continue;
                }
                None if cell.is_empty() => format!("`{title}` is empty; fill it or delete the row"),
                None => format!("`{title}` is `{cell:.40}`, which cannot be read as a number here"),
            };
            self.failure = Some((line, why));
        }
    }
}
