//! Z3 as a subprocess.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

#[derive(Debug, PartialEq)]
pub(super) enum Answer {
    Unsat,
    /// With the values that were asked for.
    Sat(Vec<f64>),
    /// With the reason, in words.
    Unknown(String),
}

/// Runs `text`. Each `seed` varies the search of both of Z3's solvers for products.
pub(super) fn ask(text: &str, wanted: &[String], limit: Duration, seed: u32) -> io::Result<Answer> {
    let mut child = Command::new("z3")
        .args(["-in", "pp.decimal=true", "pp.decimal_precision=60"])
        .arg(format!("-t:{}", limit.as_millis().max(1)))
        .arg(format!("-T:{}", limit.as_secs() + 2))
        .args([format!("nlsat.seed={seed}"), format!("nlsat.shuffle_vars={}", seed > 0)])
        .arg(format!("smt.random_seed={seed}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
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
    let said = [output.stdout, output.stderr].concat();
    Ok(answer(&String::from_utf8_lossy(&said), wanted.len(), output.status))
}

/// Z3 skips a command that it rejects and goes on, so a verdict counts only on the first line.
fn answer(said: &str, wanted: usize, status: impl Display) -> Answer {
    let (verdict, rest) = said.split_once('\n').unwrap_or_default();
    match (verdict, values(rest)) {
        ("unsat", _) => Answer::Unsat,
        ("sat", values) if values.len() == wanted && !values.iter().any(|it| it.is_nan()) => {
            Answer::Sat(values)
        }
        ("unknown" | "timeout", _) => Answer::Unknown("Z3 gave up or ran out of time".into()),
        _ => {
            let words = said.lines().find(|&line| line != "sat").unwrap_or("it printed nothing");
            Answer::Unknown(format!("Z3 failed ({status}): {words}"))
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Versions 4.8.12, 4.15.4 and 5.4.0 all print values like this.
    #[test]
    fn algebraic_numbers_fractions_and_integers_are_read_with_their_signs() {
        let said =
            "sat\n((t1_0 (- 1.75?))\n (t2_0 0.3?)\n (t3_0 (- 3))\n (t4_0 false)\n (t5_1 true))\n";
        assert_eq!(answer(said, 5, 0), Answer::Sat(vec![-1.75, 0.3, -3.0, 0.0, 1.0]));
    }

    #[test]
    fn a_failure_is_neither_a_verdict_nor_a_timeout() {
        for (said, reason) in [
            ("timeout\n", "Z3 gave up or ran out of time"),
            ("unknown\n(error \"model is not available\")\n", "Z3 gave up or ran out of time"),
            (
                "(error \"unknown constant\")\nunsat\n",
                "Z3 failed (1): (error \"unknown constant\")",
            ),
            ("sat\n((t1_0 unheard-of))\n", "Z3 failed (1): ((t1_0 unheard-of))"),
            ("", "Z3 failed (1): it printed nothing"),
        ] {
            assert_eq!(answer(said, 1, 1), Answer::Unknown(reason.into()));
        }
    }
}
