//! Finds a table's header, its separator and its columns.

use anyhow::{anyhow, bail};
use safety_suite::config::suggest;

use super::rows;

/// Of those that fit equally well the last is taken, so one column keeps its decimal commas.
const SEPARATORS: [u8; 5] = *b" ,|\t;";
/// Titles and notes above the header take fewer rows.
const TOP_ROWS: usize = 100;
/// The units of a `time` column, and how many of each make a second.
#[rustfmt::skip]
const UNITS: [(&str, f64); 9] = [
    ("", 1.0), ("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 1e3), ("us", 1e6), ("µs", 1e6),
    ("ns", 1e9), ("min", 1.0 / 60.0),
];

pub struct Header {
    pub separator: u8,
    /// How many rows lie above it.
    pub row: usize,
    pub titles: Vec<String>,
}

impl Header {
    /// The first row near the top that has the most of `names`, split in the way that fits best.
    pub fn find(text: &str, names: &[&str]) -> Option<Self> {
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

    pub fn signal(&self, name: &str) -> anyhow::Result<usize> {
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
    pub fn time(&self) -> anyhow::Result<Option<(usize, f64)>> {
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
