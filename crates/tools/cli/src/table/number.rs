//! Numbers as spreadsheets write them.

/// The sign before a number's decimals. The other one may group its thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    /// A cell's number, if it is one in this convention. `TRUE` is 1 and `FALSE` is 0.
    pub fn read(self, cell: &str) -> Option<f64> {
        let (mark, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if !cell.contains(group)
            && let Ok(number) = cell.parse::<f64>()
        {
            return Some(number).filter(|number| !number.is_nan());
        }
        if let Some(truth) = ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(cell)) {
            return Some(truth as f64);
        }
        let (sign, digits) = cell.strip_prefix(['-', '−']).map_or(("", cell), |rest| ("-", rest));
        let (whole, decimals) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<_> = whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
        let is_grouped = leads(groups[0]) && groups[1..].iter().all(|group| group.len() == 3);
        (groups.len() == 1 || is_grouped).then_some(())?;
        format!("{sign}{}.{decimals}", groups.concat()).parse().ok()
    }
}
