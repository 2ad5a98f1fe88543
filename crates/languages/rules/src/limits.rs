//! Reads and moves the limits of a file's rules, and leaves the rest of its text as it is.

use safety_syntax::Span;

use crate::{Program, Report, SelfTest};

const NAME: &str = "the fitted rules";

impl Program {
    /// Each reported rule's name and the ends of its `ok` interval, if it has one `case` with one such.
    pub fn limits(&self) -> impl Iterator<Item = (&str, Option<[f64; 2]>)> {
        self.0.rules.iter().map(|rule| {
            (rule.name.as_str(), (rule.ends.len() == 1 && rule.ok.1 == 1).then_some(rule.ok.0))
        })
    }

    /// The same file with new `limits`, in the order of [`Self::limits`]. When a limit moves
    /// outwards, the ends beyond it move along, so that no interval becomes empty. A test that
    /// no longer holds gets the condition `true`, and their number is returned too.
    pub fn with_limits(
        &self,
        limits: &[Option<[f64; 2]>],
        read: impl Fn(&str) -> Result<Vec<u8>, String>,
    ) -> Result<(Self, usize), Report> {
        let mut changes = Vec::new();
        for ((rule, (_, old)), new) in self.0.rules.iter().zip(self.limits()).zip(limits) {
            let Some((old, new)) = old.zip(*new) else { continue };
            for &(end, span) in rule.ends[0].iter().filter(|(end, _)| end.is_finite()) {
                let (side, outwards) = if end <= old[0] { (0, -1.0) } else { (1, 1.0) };
                let (old, new) = (old[side], new[side]);
                let moved = match end {
                    _ if end == old => new,
                    _ if (new - old) * outwards <= 0.0 => end,
                    _ if end >= 0.0 && old > 0.0 && new > 0.0 => end * new / old,
                    _ => end + new - old,
                };
                if moved != end {
                    // Four digits are more than any fit knows.
                    changes
                        .push((span, format!("{moved:.3e}").parse().unwrap_or(moved).to_string()));
                }
            }
        }
        let moved = Self::untested(NAME, &self.edited(changes), Some(&read))?;
        let failing: Vec<_> =
            SelfTest::new(&moved).mistakes().map(|(span, _)| (span, "true".into())).collect();
        let count = failing.len();
        Ok((Self::compile(NAME, &moved.edited(failing), read)?, count))
    }

    fn edited(&self, mut changes: Vec<(Span, String)>) -> String {
        changes.sort_by_key(|(span, _)| span.start);
        let mut text = self.0.text.clone();
        for (span, new) in changes.into_iter().rev() {
            text.replace_range(span.range(), &new);
        }
        text
    }
}
