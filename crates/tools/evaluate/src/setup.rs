//! The configuration that the user asks for: a file or the bag's own, with some keys changed.

use std::path::Path;
use std::str::FromStr;

use safety_suite::{Config, config};
use serde_json::{Map, Value};
use serde_saphyr::NonFiniteFloatPolicy;

/// A choice of configuration.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// With the settings in it. Without one, they go into the one that each bag gives.
    pub(crate) config: Option<Config>,
    pub(crate) settings: Vec<Setting>,
}

/// `KEY=VALUE`, where the key has dots between its sections and the value is YAML.
#[derive(Clone, Debug)]
pub struct Setting {
    pub(crate) text: String,
    key: Vec<String>,
    value: Value,
}

impl Setup {
    /// Reads `file`, if there is one, and makes the changes.
    pub fn new(file: Option<&Path>, settings: Vec<Setting>) -> Result<Self, String> {
        let load = |path: &Path| {
            let config = config::read(path).and_then(|text| Config::parse_partial(&text, path));
            let config = config.map_err(|cause| cause.to_string())?;
            tune(config, path.parent().unwrap_or(path), &settings)
        };
        Ok(Self { config: file.map(load).transpose()?, settings })
    }
}

/// A configuration with changes. Its rule files start at `folder`.
pub(crate) fn tune(config: Config, folder: &Path, settings: &[Setting]) -> Result<Config, String> {
    if settings.is_empty() {
        return Ok(config);
    }
    let (sections, copies) = config::split(config.text());
    let mut tree = yaml(sections)?;
    for setting in settings {
        setting.apply(&mut tree).map_err(|why| format!("--set {}: {why}", setting.text))?;
    }
    let text = write(&tree, "\n").trim_start().to_owned() + "\n" + copies;
    let path = folder.join("(set)");
    Config::parse_partial(&text, &path).map_err(|cause| {
        // The lines are those of a text that the user has never seen.
        let place = format!("{}:", path.display());
        let line = |line: &str| match line.strip_prefix(&place).and_then(|it| it.split_once(": ")) {
            Some((_, problem)) => format!("--set: {problem}"),
            None => line.into(),
        };
        cause.to_string().lines().map(line).collect::<Vec<_>>().join("\n")
    })
}

fn yaml(text: &str) -> Result<Value, String> {
    // What a word such as `no` or `.inf` means is left to the key that it is for.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| cause.to_string())
}

/// YAML in which a word has no quotes, since with them `no` or `.inf` could only be a name. `indent`
/// starts each key's line, and is empty within a list.
fn write(value: &Value, indent: &str) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Object(map) if !indent.is_empty() && !map.is_empty() => {
            let deeper = format!("{indent}  ");
            let line = |(key, value): (&String, &Value)| {
                let value = write(value, &deeper);
                format!(
                    "{indent}{}:{}{value}",
                    word(key),
                    if value.starts_with('\n') { "" } else { " " }
                )
            };
            map.iter().map(line).collect()
        }
        Value::Object(map) => {
            let pair = |(key, value): (&String, _)| format!("{}: {}", word(key), write(value, ""));
            format!("{{{}}}", join(map.iter().map(pair).collect()))
        }
        Value::Array(items) => {
            format!("[{}]", join(items.iter().map(|it| write(it, "")).collect()))
        }
        Value::String(text) => word(text),
        other => other.to_string(),
    }
}

fn word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_./-".contains(c))
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.into() } else { Value::from(text).to_string() }
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').unwrap_or((text, ""));
        // ROS users type `:=`.
        let mut key: Vec<String> =
            key.trim().trim_end_matches(':').split('.').map(Into::into).collect();
        if value.trim().is_empty() || key.iter().any(String::is_empty) {
            return Err(
                "give KEY=VALUE, such as envelope.margin=0.3, or KEY=null to remove it".into()
            );
        }
        // A reaction's name has a dot of its own: `decision.reactions.stereo.frozen.bad`.
        if let Some(at) = key.iter().position(|part| part == "reactions")
            && key.get(at + 2).is_some_and(|part| !["warn", "bad", "all", "any"].contains(&&**part))
        {
            let check = key.remove(at + 2);
            key[at + 1] += &format!(".{check}");
        }
        Ok(Self { text: text.into(), key, value: yaml(value)? })
    }
}

impl Setting {
    fn apply(&self, mut tree: &mut Value) -> Result<(), String> {
        for (depth, part) in self.key.iter().enumerate() {
            if tree.is_null() {
                *tree = Map::new().into();
            }
            let above =
                || format!("{} has no keys; set it as a whole", self.key[..depth].join("."));
            let section = tree.as_object_mut().ok_or_else(above)?;
            if self.value.is_null() && depth + 1 == self.key.len() {
                return section.shift_remove(part).map(drop).ok_or("there is no such key".into());
            }
            tree = section.entry(part).or_insert(Value::Null);
        }
        *tree = self.value.clone();
        Ok(())
    }
}
