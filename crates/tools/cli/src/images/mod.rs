//! `safety images`: runs image rules over picture files.

pub mod files;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Error, ensure};
use safety_base::Level;
use safety_evaluate::columns;
use safety_rules::{Judge, Rulebook, Verdict};
use safety_suite::config::load_rules;
use safety_vision::Picture;
use serde_json::{Map, Value, json};

use self::files::{Reader, Samples, find};
use crate::output::number;
use crate::{BAD_INPUT, output};

/// Run image rules over picture files, in name order
#[derive(clap::Args)]
pub struct Args {
    /// Pictures (PNG, JPEG, PNM, BMP, TIFF), or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The right eye's pictures, paired with the others in name order
    #[arg(long, value_name = "PATH", num_args = 1..)]
    right: Vec<PathBuf>,
    /// Whether the pairs are rectified [default: as they seem]
    #[arg(long, value_name = "BOOL", requires = "right")]
    rectified: Option<bool>,
    /// A rule file to run in place of the built-in rules
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Treat each picture alone, not as the frame after the one before
    #[arg(long)]
    stills: bool,
    #[command(flatten)]
    samples: Samples,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

struct Frame {
    file: String,
    level: Level,
    rules_us: u128,
    /// Of two eyes' verdicts the worse, with its eye.
    verdicts: Vec<(&'static str, Verdict)>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let rules = args.rules.as_deref().map(load_rules).transpose().map_err(Error::msg)?;
    let is_pair = !args.right.is_empty();
    let rulebook = Rulebook::new(rules, None, is_pair);
    if rulebook.eye.as_ref().is_some_and(|program| program.needs_right_eye()) {
        output::warn("note: without --right, rules that read the right eye are unchecked");
    }
    let mut errors = Vec::new();
    let [left, right] = [&args.paths, &args.right].map(|paths| find(paths, &mut errors));
    ensure!(
        !is_pair || left.len() == right.len(),
        "there are {} left pictures and {} right ones",
        left.len(),
        right.len()
    );
    let mut judge = Judge::new(&rulebook, is_pair);
    judge.evaluators().for_each(|rules| rules.rig.rectified = args.rectified);
    let new_readers = || [(); 2].map(|()| Reader::new(&args.samples));
    let (mut frames, mut readers, mut assumed) = (Vec::new(), new_readers(), BTreeSet::new());
    let mut last_folder = None;
    for (index, found) in left.iter().enumerate() {
        let is_first = last_folder.replace(&found.folder) != Some(&found.folder);
        if is_first {
            readers = new_readers();
        }
        if is_first || args.stills {
            judge.evaluators().for_each(|rules| rules.forget());
        }
        let eyes = readers.iter_mut().zip([found].into_iter().chain(right.get(index)));
        match eyes.map(|(reader, eye)| reader.read(&eye.file)).collect::<Result<Vec<_>, _>>() {
            Ok(eyes) => frames.push(frame(&mut judge, found.file.display().to_string(), &eyes)),
            Err(error) => {
                errors.push(error);
                judge.evaluators().for_each(|rules| rules.forget());
            }
        }
        assumed.extend(readers[0].depth.assumed().filter(|&bits| bits < 16));
    }
    if args.json {
        let frames: Vec<_> = frames.iter().map(document).collect();
        output::json(&json!({"frames": frames, "errors": errors}))?;
    } else if !frames.is_empty() {
        output::text(format_args!("{}\n{}", table(&frames), summary(&frames)))?;
    }
    for bits in assumed {
        output::warn(format_args!(
            "note: some 16-bit samples were taken to use {bits} bits; see --bits"
        ));
    }
    for error in &errors {
        output::warn(format_args!("error: {error}"));
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

#[expect(clippy::disallowed_methods, reason = "the time that the rules take is reported")]
fn frame(judge: &mut Judge, file: String, eyes: &[Picture]) -> Frame {
    let start = Instant::now();
    eyes.iter().enumerate().for_each(|(eye, &picture)| judge.see(eye, picture));
    judge.see_pair([None; 2]);
    let took = start.elapsed();
    judge.evaluators().for_each(|rules| rules.took(took.as_secs_f64()));

    let mut verdicts: Vec<(&str, Verdict)> = Vec::new();
    for (part, rules) in judge.parts() {
        for verdict in rules.verdicts() {
            match verdicts.iter_mut().find(|(_, other)| other.name == verdict.name) {
                Some(other) if other.1.level < verdict.level => *other = (part, verdict.clone()),
                Some(_) => {}
                None => verdicts.push((part, verdict.clone())),
            }
        }
    }
    let levels = verdicts.iter().map(|(_, verdict)| verdict.level);
    let level = levels.filter(|&level| level != Level::Unchecked).max().unwrap_or(Level::Unchecked);
    Frame { file, level, rules_us: took.as_nanos().div_ceil(1000), verdicts }
}

fn document(frame: &Frame) -> Value {
    let rule = |(eye, Verdict { name, hazard, level, state, value, limit }): &(&str, Verdict)| {
        let [value, limit] =
            [value, limit].map(|number| (*level != Level::Unchecked).then_some(number));
        let mut rule = json!({"value": value, "level": level, "limit": limit});
        let state = state.as_deref().filter(|&state| state != level.name());
        let eye = Some(*eye).filter(|eye| !eye.is_empty());
        for (key, text) in [("state", state), ("hazard", hazard.as_deref()), ("eye", eye)] {
            text.inspect(|&text| rule[key] = text.into());
        }
        (name.clone(), rule)
    };
    let rules: Map<_, _> = frame.verdicts.iter().map(rule).collect();
    json!({"file": frame.file, "level": frame.level, "rules_us": frame.rules_us, "rules": rules})
}

fn table(frames: &[Frame]) -> String {
    let names = frames[0].verdicts.iter().map(|(_, verdict)| verdict.name.as_str());
    let mut rows: Vec<Vec<String>> =
        vec![["file", "level"].into_iter().chain(names).map(String::from).collect()];
    for frame in frames {
        let first = [frame.file.clone(), frame.level.name().into()];
        rows.push(
            first
                .into_iter()
                .chain(frame.verdicts.iter().map(|(_, verdict)| cell(verdict)))
                .collect(),
        );
    }
    columns(&rows)
}

fn cell(Verdict { level, state, value, .. }: &Verdict) -> String {
    match level {
        Level::Ok => number(*value),
        Level::Unchecked => "-".into(),
        Level::Warn | Level::Bad => {
            format!("{} {}", number(*value), state.as_deref().unwrap_or(level.name()))
        }
    }
}

fn summary(frames: &[Frame]) -> String {
    let count = |level: Level| {
        let count = frames.iter().filter(|frame| frame.level == level).count();
        (count > 0 || level != Level::Unchecked).then(|| format!("{count} {}", level.name()))
    };
    let counts: Vec<_> = Level::ALL.into_iter().filter_map(count).collect();
    let plural = if frames.len() == 1 { "" } else { "s" };
    format!("{} frame{plural}: {}", frames.len(), counts.join(", "))
}
