//! Everything that the command prints goes through here, because `println!` panics on a closed
//! pipe and would pass a file's control characters on to the terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

/// Prints text for people and a newline on stdout.
pub fn text(text: impl Display) -> anyhow::Result<()> {
    line(&printable(text))
}

/// Prints one JSON document on stdout.
pub fn json(document: &impl Serialize) -> anyhow::Result<()> {
    line(&serde_json::to_string_pretty(document)?)
}

/// Prints text for people and a newline on stderr.
pub fn warn(text: impl Display) {
    // There is nowhere left to report that stderr is closed.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// A path as one word of a shell command.
pub fn quoted(path: &str) -> Cow<'_, str> {
    // Only a NUL cannot be quoted, and no path has one.
    shlex::try_quote(path).unwrap_or_default()
}

/// To about three digits.
pub fn number(value: f64) -> String {
    match value {
        _ if value.fract() == 0.0 => format!("{value}"),
        _ if value.abs() < 0.01 => format!("{value:.2e}"),
        _ => format!("{value:.3}"),
    }
}

fn line(text: &str) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // The reader has seen enough, as with `| head`; the exit status still tells the result.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
