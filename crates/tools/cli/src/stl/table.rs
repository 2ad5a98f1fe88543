//! Reads a trace from CSV, as people and spreadsheets save it. What could be read in two ways is
//! refused.

use anyhow::{Context, anyhow, bail};
use csv::StringRecord;
use safety_stl::Trace;
use safety_suite::config::suggest;

use super::number::Decimal;

/// Of those that fit equally well the last is taken, so one column keeps its decimal commas.
const SEPARATORS: [u8; 5] = *b" ,|\t;";
/// Titles and notes above the header take fewer rows.
const TOP_ROWS: usize = 100;
/// What a row that sums up the others starts with.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
/// The units of a `time` column, and how many of each make a second.
#[rustfmt::skip]
const UNITS: [(&str, f64); 9] = [
    ("", 1.0), ("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 1e3), ("us", 1e6), ("µs", 1e6),
    ("ns", 1e9), ("min", 1.0 / 60.0),
];

/// A trace, and the line that each sample is on.
pub struct Table {
    pub trace: Trace,
    pub lines: Vec<u64>,
}

struct Header {
    separator: u8,
    /// How many rows lie above it.
    row: usize,
    titles: Vec<String>,
}

/// The wanted columns in one convention, up to the first cell that it cannot read.
struct Reading {
    decimal: Decimal,
    columns: Vec<Vec<f64>>,
    failure: Option<(u64, String)>,
}

/// Reads the columns `names`, and the `time` column if there is one. Others may hold anything.
pub fn read(text: &str, names: &[&str], decimal: Option<Decimal>) -> anyhow::Result<Table> {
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
    let trace = match time.and_then(|(_, per_second)| Some((columns.pop()?, per_second))) {
        Some((times, per_second)) => Trace::timed(times.iter().map(|it| it / per_second).collect()),
        None => Trace::untimed(),
    };
    let trace = names.iter().zip(columns).fold(trace, |trace, (name, it)| trace.with(name, it));
    Ok(Table { trace, lines })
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

impl Header {
    /// The first row near the top that has the most of `names`, split in the way that fits best.
    fn find(text: &str, names: &[&str]) -> Option<Self> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            rows(text, separator).take(TOP_ROWS).enumerate().map(move |(row, (_, cells))| {
                let is_mark = separator == b' ' && &cells[0] == "#";
                let titles = cells.iter().skip(is_mark.into()).map(String::from).collect();
                Self { separator, row, titles }
            })
        });
        candidates.max_by_key(|header| {
            let found = names.iter().filter(|name| !header.named(name).is_empty()).count();
            // A title or a note may have the names among its words.
            let is_split_by_sign = header.separator != b' ';
            let is_wide = header.titles.len() > 1;
            (found, is_split_by_sign, is_wide, std::cmp::Reverse(header.row), header.titles.len())
        })
    }

    /// The columns with exactly this title, or else with it in any case and before a unit.
    fn named(&self, name: &str) -> Vec<usize> {
        let all = 0..self.titles.len();
        let exact: Vec<_> = all.clone().filter(|&place| self.titles[place] == name).collect();
        let like = |&place: &usize| split(&self.titles[place]).0 == name.to_lowercase();
        if exact.is_empty() { all.filter(like).collect() } else { exact }
    }

    fn signal(&self, name: &str) -> anyhow::Result<usize> {
        match self.named(name)[..] {
            [place] => Ok(place),
            [] => {
                let nearest = suggest(name, self.titles.iter().map(String::as_str));
                bail!("no header row has a column `{name}`; {nearest:.100}")
            }
            _ => bail!("more than one column is named `{name}`"),
        }
    }

    /// The `time` column, and how many of its unit make a second.
    fn time(&self) -> anyhow::Result<Option<(usize, f64)>> {
        let per_second = |unit: &str| Some(UNITS.iter().find(|(known, _)| *known == unit)?.1);
        let mut found = self.titles.iter().enumerate().filter_map(|(place, title)| {
            let (name, unit) = split(title);
            let factor = match name.strip_prefix("time")? {
                "" => per_second(&unit),
                rest => Some(per_second(rest.strip_prefix(['_', ' ', '/'])?)?),
            };
            let unknown = || anyhow!("`{title}` has an unknown unit; use s, ms, us, ns or min");
            Some(factor.map(|factor| (place, factor)).ok_or_else(unknown))
        });
        match (found.next(), found.next()) {
            (first, None) => first.transpose(),
            _ => bail!("more than one column is named `time`"),
        }
    }
}

/// A title's name and its unit in lower case, as in `Speed (m/s)`, or `# time` from NumPy.
fn split(title: &str) -> (String, String) {
    let parts = title.strip_suffix([')', ']']).and_then(|rest| rest.split_once(['(', '[']));
    let (name, unit) = parts.filter(|(_, unit)| !unit.contains([')', ']'])).unwrap_or((title, ""));
    let plain =
        |it: &str| it.trim_matches(|c: char| c.is_whitespace() || "#\"".contains(c)).to_lowercase();
    (plain(name), plain(unit))
}
