//! The verdicts as JUnit XML, which CI servers show: a suite for each bag.

use std::path::Path;

use crate::{BagOutcome, Verdict};

/// A test case's name, and unless it passed, `failure` or `error` with a message.
type Case = (String, Option<(&'static str, String)>);

/// `failures` are those of a simulation.
pub(super) fn save(path: &Path, bags: &[BagOutcome], failures: &[String]) -> Result<(), String> {
    super::save(path, |file| {
        writeln!(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"safety\">")?;
        for bag in bags {
            let (suite, cases) = (escape(&bag.bag), cases(bag, failures));
            let count =
                |tag| cases.iter().filter(|it| it.1.as_ref().is_some_and(|it| it.0 == tag)).count();
            let (tests, failed, errors) = (cases.len(), count("failure"), count("error"));
            writeln!(
                file,
                r#"  <testsuite name="{suite}" tests="{tests}" failures="{failed}" errors="{errors}">"#
            )?;
            for (name, problem) in &cases {
                write!(file, r#"    <testcase classname="{suite}" name="{}">"#, escape(name))?;
                if let Some((tag, message)) = problem {
                    write!(file, r#"<{tag} message="{}"/>"#, escape(message))?;
                }
                writeln!(file, "</testcase>")?;
            }
            writeln!(file, "  </testsuite>")?;
        }
        writeln!(file, "</testsuites>")
    })
}

fn cases(BagOutcome { outcome, .. }: &BagOutcome, failures: &[String]) -> Vec<Case> {
    let mut cases = vec![("is evaluated".into(), outcome.error.clone().map(|why| ("error", why)))];
    cases.extend(failures.iter().map(|text| (text.clone(), Some(("failure", text.clone())))));
    for finding in outcome.score.iter().flat_map(|score| &score.findings) {
        let what = if finding.verdict == Verdict::False { "drives on" } else { "stops" };
        let name = format!("{what} from {} to {} s", finding.from_s, finding.until_s);
        let message = format!("{}: {}", finding.verdict.name(), finding.text);
        cases.push((name, (finding.verdict != Verdict::Hit).then_some(("failure", message))));
    }
    cases
}

/// For an attribute. XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_barred, " ").replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
