//! `safety calibrate images`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use anyhow::{Context, Error, ensure};
use safety_bag::{Bag, Recorded, Topic};
use safety_base::Level;
use safety_evaluate::columns;
use safety_monitors::{holds_distances, read_picture};
use safety_rules::{Evaluator, Program, Verdict};
use safety_suite::absolute;
use safety_suite::config::{load_rules, stored_pictures};
use safety_vision::{Decoder, Picture};
use safety_wire::{CompressedImage, Image, Message};
use serde::Serialize;
use serde_json::json;

use super::fit::{Limits, Values, fit};
use crate::images::files::{Depth, Reader, Samples, find, is_picture};
use crate::output::number;
use crate::{files, output};

/// The share of each recording that the fit sees. The rest, at its end, scores the result.
const FITTED: f64 = 0.7;
const FILE: &str = "camera.visal";

/// Fit the limits of image rules to healthy and faulty recordings
///
/// A recording is a bag or a folder of pictures. The last 30% of each is left out of the fit, and
/// gives the precision and the recall.
#[derive(clap::Args)]
pub struct Args {
    /// Recordings in which every frame is good
    #[arg(long, required = true, value_name = "PATH", num_args = 1..)]
    healthy: Vec<PathBuf>,
    /// Recordings in which every frame has a fault
    #[arg(long, value_name = "PATH", num_args = 1..)]
    faulty: Vec<PathBuf>,
    /// The one topic of the bags to read [default: all with pictures]
    #[arg(long, value_name = "TOPIC")]
    topic: Option<String>,
    /// The rule file to start from [default: the built-in rules for one eye]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    samples: Samples,
    /// Write the fitted rules to camera.visal in this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// Frames' values, as those for the fit and those left out.
#[derive(Default)]
struct Split([Vec<Values>; 2]);

/// How rules did on the frames that were left out.
#[derive(Serialize)]
struct Score {
    false_alarms: usize,
    missed: usize,
    precision: Option<f64>,
    recall: Option<f64>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let before = args
        .rules
        .as_deref()
        .map_or_else(|| Ok(Program::builtin()), load_rules)
        .map_err(Error::msg)?;
    ensure!(
        !before.needs_right_eye(),
        "only rules for one eye can be fitted, and these read the right eye"
    );
    let measure = |program| {
        anyhow::Ok([args.measure(program, &args.healthy)?, args.measure(program, &args.faulty)?])
    };
    let first = measure(&before)?;
    let [Split([healthy, healthy_left]), Split([faulty, faulty_left])] = &first;
    ensure!(!healthy_left.is_empty(), "one healthy frame cannot be both fitted and left out");

    let old: Vec<Limits> = before.limits().map(|(_, limits)| limits).collect();
    let pictures = stored_pictures(args.rules.as_deref().unwrap_or(Path::new("")));
    let (after, dropped) = before.with_limits(&fit(&old, healthy, faulty), pictures)?;
    let scores = [score(&first), score(&measure(&after)?)];
    let file = args.out.as_deref().map(|folder| write(folder, after.text())).transpose()?;
    if dropped > 0 {
        output::warn(format_args!(
            "note: {dropped} of the file's tests fail with the new limits, so they now say `true`"
        ));
    }

    let moved = before.limits().zip(after.limits()).filter(|(old, new)| old != new);
    let moved = moved.filter_map(|((rule, old), (_, new))| Some((rule, old?, new?)));
    if args.json {
        let limits: Vec<_> = moved
            .map(|(rule, old, new)| json!({"rule": rule, "before": old, "after": new}))
            .collect();
        output::json(&json!({
            "fitted": {"healthy": healthy.len(), "faulty": faulty.len()},
            "left_out": {"healthy": healthy_left.len(), "faulty": faulty_left.len()},
            "before": scores[0], "after": scores[1], "limits": limits, "file": file,
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let range = |[low, high]: [f64; 2]| format!("{} to {}", number(low), number(high));
    let mut limits = vec![["rule", "was ok from", "is ok from"].map(String::from).into()];
    limits.extend(moved.map(|(rule, old, new)| vec![rule.into(), range(old), range(new)]));
    let mut table =
        vec![["", "false alarms", "missed", "precision", "recall"].map(String::from).into()];
    table.extend(["before", "after"].into_iter().zip(&scores).map(|(name, score)| score.row(name)));
    output::text(format_args!(
        "Fitted to {} healthy and {} faulty frames.\n{}\nOn the {} healthy and {} faulty frames that were left out:\n{}\n{}",
        healthy.len(),
        faulty.len(),
        if limits.len() > 1 { columns(&limits) } else { "No limit had to move.\n".into() },
        healthy_left.len(),
        faulty_left.len(),
        columns(&table),
        file.map_or("Add -o DIR to write the rule file.".into(), |file| format!(
            "Wrote {file}; name it in a camera's `rules`."
        )),
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn write(folder: &Path, text: &str) -> anyhow::Result<String> {
    let file = folder.join(FILE);
    files::create_folder(folder)?;
    files::write_new(&file, text)?;
    Ok(file.display().to_string())
}

impl Args {
    fn measure(&self, program: &Program, paths: &[PathBuf]) -> anyhow::Result<Split> {
        let (mut split, mut pictures) = (Split::default(), Vec::new());
        for path in paths {
            if is_picture(path)
                || path.is_dir() && !find(slice::from_ref(path), &mut Vec::new()).is_empty()
            {
                pictures.push(path.clone());
            } else {
                self.measure_bag(program, path, &mut split)?;
            }
        }
        let mut errors = Vec::new();
        let files = find(&pictures, &mut errors);
        ensure!(errors.is_empty(), "{}", errors.join("\n"));
        for sequence in files.chunk_by(|a, b| a.folder == b.folder) {
            let (mut reader, mut rules) = (Reader::new(&self.samples), Evaluator::new(program));
            let frames =
                sequence.iter().map(|found| Ok(values(&mut rules, reader.read(&found.file)?)));
            split.add(frames.collect::<Result<_, String>>().map_err(Error::msg)?);
        }
        Ok(split)
    }

    fn measure_bag(&self, program: &Program, path: &Path, split: &mut Split) -> anyhow::Result<()> {
        let bag = Bag::open(path)?;
        let camera = |topic: &Topic| {
            let compressed = topic.type_name == CompressedImage::TYPE;
            let is_wanted =
                self.topic.as_ref().is_none_or(|name| absolute(name) == absolute(&topic.name));
            (is_wanted && (compressed || topic.type_name == Image::TYPE)).then(|| {
                (compressed, Depth::new(&self.samples), Evaluator::new(program), Vec::new())
            })
        };
        let (mut cameras, mut decoder): (Vec<_>, _) =
            (bag.topics().iter().map(camera).collect(), Decoder::default());
        let mut messages = bag.messages(|topic| cameras[topic].is_some());
        while let Some(Recorded { topic, bytes, .. }) = messages.next_message() {
            let Some((compressed, depth, rules, frames)) = &mut cameras[topic] else { continue };
            if self.topic.is_some() || !holds_distances(bytes, *compressed) {
                let place =
                    || format!("cannot read {} in {}", bag.topics()[topic].name, path.display());
                let (_, picture) =
                    read_picture(bytes, *compressed, &mut decoder).with_context(place)?;
                frames.push(values(rules, depth.apply(picture)));
            }
        }
        let sequences: Vec<_> = cameras.into_iter().flatten().map(|(.., frames)| frames).collect();
        let topic = self.topic.as_ref().map(|topic| format!(" on {topic}")).unwrap_or_default();
        ensure!(
            sequences.iter().any(|frames| !frames.is_empty()),
            "{} has no pictures{topic}",
            path.display()
        );
        sequences.into_iter().for_each(|frames| split.add(frames));
        Ok(())
    }
}

impl Split {
    fn add(&mut self, mut frames: Vec<Values>) {
        let left_out = frames.split_off((FITTED * frames.len() as f64).round() as usize);
        self.0[0].extend(frames);
        self.0[1].extend(left_out);
    }
}

fn values(rules: &mut Evaluator, picture: Picture) -> Values {
    let value = |&Verdict { level, value, .. }: &Verdict| {
        (level != Level::Unchecked).then_some((value, level != Level::Ok))
    };
    rules.run(picture, None).iter().map(value).collect()
}

fn score([Split([_, healthy]), Split([_, faulty])]: &[Split; 2]) -> Score {
    let alarms = |frames: &[Values]| {
        frames
            .iter()
            .filter(|frame| frame.iter().flatten().any(|&(_, complains)| complains))
            .count()
    };
    let (false_alarms, caught) = (alarms(healthy), alarms(faulty));
    let share = |of: usize| (of > 0).then(|| caught as f64 / of as f64);
    Score {
        false_alarms,
        missed: faulty.len() - caught,
        precision: share(caught + false_alarms),
        recall: share(faulty.len()),
    }
}

impl Score {
    fn row(&self, name: &str) -> Vec<String> {
        let percent =
            |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share));
        vec![
            name.into(),
            self.false_alarms.to_string(),
            self.missed.to_string(),
            percent(self.precision),
            percent(self.recall),
        ]
    }
}
