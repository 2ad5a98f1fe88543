//! Z3 as a subprocess.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

pub(super) enum Answer {
    Unsat,
    /// With the values that were asked for.
    Sat(Vec<f64>),
    /// With what Z3 said.
    Unknown(String),
}

/// Runs `text`. A `seed` other than 0 shuffles the variables, on whose order the time depends.
pub(super) fn ask(text: &str, wanted: &[String], limit: Duration, seed: u32) -> io::Result<Answer> {
    let mut child = Command::new("z3")
        .args(["-in", "pp.decimal=true", "pp.decimal_precision=20"])
        .arg(format!("-t:{}", limit.as_millis().max(1)))
        .arg(format!("-T:{}", limit.as_secs() + 2))
        .args([format!("nlsat.seed={seed}"), format!("nlsat.shuffle_vars={}", seed > 0)])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let asks = if wanted.is_empty() {
        String::new()
    } else {
        format!("(get-value ({}))\n", wanted.join(" "))
    };
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // If Z3 stops reading, its answer says so.
        scope.spawn(|| stdin.map(|mut stdin| write!(stdin, "{text}{asks}")));
        child.wait_with_output()
    })?;
    let output = String::from_utf8_lossy(&output.stdout);
    let (verdict, rest) = output.split_once('\n').unwrap_or_default();
    Ok(match (verdict, values(rest)) {
        ("unsat", _) => Answer::Unsat,
        ("sat", values) if values.len() == wanted.len() => Answer::Sat(values),
        _ => Answer::Unknown(verdict.into()),
    })
}

/// Reads `((t1_0 true) (t2_0 (- 1.41?)))`.
fn values(text: &str) -> Vec<f64> {
    let value = |pair: &str| {
        let word = pair.split(['(', ')', '?', ' ', '\n']).rfind(|word| !word.is_empty());
        match word.unwrap_or_default() {
            "true" => 1.0,
            "false" => 0.0,
            number => number
                .parse()
                .map_or(f64::NAN, |size: f64| if pair.contains("(-") { -size } else { size }),
        }
    };
    text.split("(t").skip(1).map(value).collect()
}
