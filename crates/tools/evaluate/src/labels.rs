//! An expectation file: the spans in which the robot should have been stopped.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use safety_sim::fault::seconds;
use safety_suite::config::{self, Problems, blank_is_default, suggest};
use safety_suite::{ConfigError, Stop};
use serde::{Deserialize, Deserializer};

use crate::BagOutcome;
use crate::score::{Expected, is_scored};

const HEADING: &str = "\
# The stops that there should be, for `safety replay --expect`. These are the ones that a replay made:
# delete those that were wrong, and add those that it missed. Times count from the bag's first message.
late: 0.5     # a stop must start this soon after `from`
early: 2.0    # and may start this long before it
linger: 10.0  # and go on for this long after `until`
";

/// The whole file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Labels {
    pub(crate) late: Time,
    pub(crate) early: Time,
    pub(crate) linger: Time,
    /// For any bag.
    #[serde(deserialize_with = "present")]
    stops: Option<Vec<Label>>,
    /// By the bag's name, or the end of its path.
    #[serde(deserialize_with = "present")]
    bags: Option<BTreeMap<String, Option<Vec<Label>>>>,
}

/// One span. A key that is left out matches any stop.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Label {
    pub from: Time,
    pub until: Time,
    pub kind: Option<String>,
    pub source: Option<String>,
    pub check: Option<String>,
    /// Whether either is right: to stop or not to.
    #[serde(default)]
    pub optional: bool,
    pub note: Option<String>,
}

/// Seconds, as on the command line.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Time(pub f64);

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        seconds(&text).map(Self)
    }
}

/// A key without a value is an empty list, and not a missing one.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    value: D,
) -> Result<Option<T>, D::Error> {
    blank_is_default(value).map(Some)
}

impl Default for Labels {
    fn default() -> Self {
        Self { late: Time(0.5), early: Time(2.0), linger: Time(10.0), stops: None, bags: None }
    }
}

impl Labels {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let text = config::read(path)?;
        let mut problems = Problems::new(&text, path)?;
        let labels = problems.deserialize::<Option<Self>>(&text)?.unwrap_or_default();
        if labels.stops.is_some() == labels.bags.is_some() {
            problems.add("stops", "give either `stops`, or `bags` with the stops of each");
        }
        let named = labels.bags.iter().flatten().map(|(name, list)| (format!("bags.{name}"), list));
        for (section, list) in named.chain([("stops".into(), &labels.stops)]) {
            for (index, label) in list.iter().flatten().enumerate() {
                if let Some((key, why)) = label.mistake() {
                    problems.add(&format!("{section}[{index}].{key}"), why);
                }
            }
        }
        if problems.is_empty() { Ok(labels) } else { Err(problems.into_error()) }
    }

    /// Those of one bag. One that the file does not name is not taken to have no stops.
    pub(crate) fn of(&self, bag: &Path) -> Result<Expected<'_>, String> {
        let paths = [plain(bag), bag.canonicalize().unwrap_or_default()];
        let named = self.bags.iter().flatten().map(|(name, list)| (plain(Path::new(name)), list));
        // Every path ends with the empty one that is left of `.`.
        let ends =
            |name: &Path| name.parent().is_some() && paths.iter().any(|it| it.ends_with(name));
        let named = named.filter(|(name, _)| *name == paths[0] || ends(name));
        let list = match named.max_by_key(|(name, _)| name.components().count()) {
            Some((_, list)) => list,
            None if self.stops.is_some() => &self.stops,
            None => return Err("the expectation file does not list it under `bags`".into()),
        };
        Ok(Expected { limits: self, labels: list.as_deref().unwrap_or_default() })
    }

    /// The text of a file that expects the stops that these bags had. With `by_name`, it lists
    /// each bag's apart.
    pub fn draft(bags: &[BagOutcome], by_name: bool) -> String {
        let mut text = format!("{HEADING}{}:\n", if by_name { "bags" } else { "stops" });
        let file = |bag: &BagOutcome| Path::new(&bag.bag).file_name().map(PathBuf::from);
        let mut namesakes = BTreeMap::<_, usize>::new();
        bags.iter().for_each(|bag| *namesakes.entry(file(bag)).or_default() += 1);
        // JSON's strings are YAML's too.
        let quoted = |text: &str| serde_json::Value::from(text);
        for bag in bags.iter().filter(|bag| bag.outcome.error.is_none()) {
            // Writing to a String cannot fail.
            if by_name {
                let name = file(bag).filter(|_| namesakes[&file(bag)] == 1);
                let name = name.map_or(bag.bag.clone(), |name| name.display().to_string());
                let _ = writeln!(text, "  {}:", quoted(&name));
            }
            let stops = bag.outcome.summary.stops.iter();
            for stop in stops.filter(|stop| is_scored(stop, &bag.outcome)) {
                let Stop { start_s, end_s, kind, source, cause, .. } = stop;
                let (indent, source) = (if by_name { "    " } else { "  " }, quoted(source));
                let cause: String = cause.chars().filter(|c| matches!(c, ' '..='~')).collect();
                let _ = writeln!(
                    text,
                    "{indent}- {{from: {start_s}, until: {end_s}, kind: {kind}, source: {source}}}  # {cause}"
                );
            }
        }
        text
    }
}

fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

impl Label {
    /// The key that is wrong, and why.
    fn mistake(&self) -> Option<(&'static str, String)> {
        let is_known =
            |kind: &&String| Stop::kinds().iter().any(|it| kind.eq_ignore_ascii_case(it));
        if let Some(kind) = self.kind.as_ref().filter(|kind| !is_known(kind)) {
            let nearest = suggest(kind, Stop::kinds());
            return Some(("kind", format!("unknown kind of stop; {nearest}")));
        }
        // No bag lasts for three years.
        if self.until.0 > 1e8 {
            return Some((
                "until",
                "times count from the bag's first message, not from 1970".into(),
            ));
        }
        (self.until.0 < self.from.0).then(|| ("until", "it is before `from`".into()))
    }

    /// Whether a stop is of the sort that it asks for. A start is one only if it says so.
    pub fn suits(&self, stop: &Stop) -> bool {
        let agrees = |wanted: &Option<String>, found: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(found))
        };
        (self.kind.is_some() || !stop.is_startup())
            && agrees(&self.kind, stop.kind)
            && agrees(&self.source, &stop.source)
            && agrees(&self.check, &stop.check)
    }
}
