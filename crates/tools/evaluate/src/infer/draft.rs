//! A configuration's text as it is written, with a comment on everything that was inferred.

use std::fmt::Display;

use serde::Serialize;

use super::Purpose;

/// A configuration that was drafted from a bag or a parameter file.
#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    /// The YAML text, with the two lists below as comments.
    pub configuration: String,
    /// What was inferred or assumed.
    pub assumptions: Vec<String>,
    /// Each sensor's topic or parameter that was left out, and why.
    pub left_out: Vec<String>,
    /// Whether the bag has any sensor that the suite can watch.
    #[serde(skip)]
    pub has_sensors: bool,
    /// Whether transforms say where its lidars are.
    #[serde(skip)]
    pub(crate) places_lidars: bool,
    #[serde(skip)]
    pub(super) purpose: Purpose,
    #[serde(skip)]
    depth: usize,
}

impl Draft {
    pub(super) fn new(purpose: Purpose, origin: &str, left_out: Vec<String>) -> Self {
        let mut draft = Self {
            configuration: String::new(),
            assumptions: Vec::new(),
            left_out: Vec::new(),
            has_sensors: false,
            places_lidars: false,
            purpose,
            depth: 0,
        };
        let to_do =
            format!("Drafted from {origin}. Fill in the blanks, and run `safety check -c FILE`.");
        draft.comment(match purpose {
            Purpose::Robot => &to_do,
            Purpose::Replay => "Assumed for a replay. Never drive a robot with these numbers.",
        });
        left_out.iter().for_each(|why| draft.comment(why));
        Self { left_out, ..draft }
    }

    /// Starts a section within `depth` others.
    pub(super) fn section(&mut self, depth: usize, name: &str) {
        self.depth = depth;
        self.line(format_args!("{name}:"));
        self.depth += 1;
    }

    pub(super) fn set(&mut self, key: &str, value: impl Display) {
        self.line(format_args!("{key}: {value}"));
    }

    /// A key for the user to fill in.
    pub(super) fn blank(&mut self, key: &str, what: &str) {
        self.line(format_args!("{:20} # {what}", format!("{key}:")));
    }

    /// A physical fact: blank for a robot, and `assumed` for a replay.
    pub(super) fn fact(&mut self, key: &str, what: &str, assumed: impl Display) {
        match self.purpose {
            Purpose::Robot => self.blank(key, what),
            Purpose::Replay => self.set(key, assumed),
        }
    }

    pub(super) fn assume(&mut self, text: String) {
        self.comment(&text);
        self.assumptions.push(text);
    }

    /// A bag's names may hold anything, and must not end the comment.
    pub(super) fn comment(&mut self, text: &str) {
        let plain = |c: char| if c == ' ' || c.is_ascii_graphic() { c } else { '?' };
        self.line(format_args!("# {}", text.chars().map(plain).collect::<String>()));
    }

    fn line(&mut self, text: impl Display) {
        self.configuration += &format!("{}{text}\n", "  ".repeat(self.depth));
    }
}

/// Any text as a YAML string, in ASCII.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '/' | '-' | '.' | ' ' => c.into(),
        _ => format!("\\U{:08X}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Rounds to `places` after the point, and never to a negative zero.
pub(super) fn rounded(value: f64, places: i32) -> f64 {
    let scale = 10f64.powi(places);
    (value * scale).round() / scale + 0.0
}
