//! `safety images`: runs image rules over picture files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, bail};
use image::{ColorType, DynamicImage, ImageFormat, ImageReader};
use safety_base::Level;
use safety_rules::{Evaluator, Program, Verdict};
use safety_vision::Picture;
use serde_json::{Map, Value, json};
use walkdir::WalkDir;

use crate::{BAD_INPUT, output};

/// Run image rules over picture files, in name order
#[derive(clap::Args)]
pub struct Args {
    /// Pictures (PNG, JPEG, PNM, BMP, TIFF), or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A rule file to run in place of the built-in rules
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Treat each picture alone, not as the frame after the one before
    #[arg(long)]
    stills: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

struct Frame {
    file: String,
    level: Level,
    rules_us: u128,
    verdicts: Vec<Verdict>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let program = args.rules.as_deref().map_or_else(|| Ok(Program::builtin()), compile)?;
    if program.needs_right_eye() {
        output::warn(
            "note: each file is a left eye, so rules that read the right one are unchecked",
        );
    }
    let (files, mut errors) = find(&args.paths);
    let mut evaluator = Evaluator::new(&program);
    let mut frames = Vec::new();
    let mut last_folder = None;
    for (file, folder) in &files {
        if args.stills || last_folder.replace(folder) != Some(folder) {
            evaluator.forget();
        }
        match judge(&mut evaluator, file) {
            Ok(frame) => frames.push(frame),
            Err(error) => {
                errors.push(format!("cannot read {}: {error}", file.display()));
                evaluator.forget();
            }
        }
    }
    if args.json {
        let frames: Vec<_> = frames.iter().map(document).collect();
        output::json(&json!({"frames": frames, "errors": errors}))?;
    } else if !frames.is_empty() {
        output::text(format_args!("{}\n{}", table(&program, &frames), summary(&frames)))?;
    }
    for error in &errors {
        output::warn(format_args!("error: {error}"));
    }
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

fn compile(file: &Path) -> anyhow::Result<Program> {
    let name = file.display().to_string();
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?;
    Ok(Program::compile(&name, &text)?)
}

/// The pictures in name order, and what could not be searched. A picture that was found in a folder
/// comes with that folder, since each folder is a sequence of its own.
fn find(paths: &[PathBuf]) -> (Vec<(PathBuf, Option<PathBuf>)>, Vec<String>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            files.push((path.clone(), None));
            continue;
        }
        let before = files.len();
        // Hidden files include the `._name.jpg` that macOS leaves beside pictures.
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !hidden(entry.file_name()))
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_picture(entry.path()) => {
                    files.push((entry.path().into(), entry.path().parent().map(Path::to_owned)));
                }
                Ok(_) => {}
                Err(error) => errors.push(error.to_string()),
            }
        }
        if files.len() == before {
            errors.push(format!("{} holds no PNG, JPEG, PNM, BMP or TIFF file", path.display()));
        }
    }
    files.sort();
    (files, errors)
}

fn is_picture(file: &Path) -> bool {
    ImageFormat::from_path(file).is_ok_and(|format| format.reading_enabled())
}

#[expect(clippy::disallowed_methods, reason = "the time that the rules take is reported")]
fn judge(evaluator: &mut Evaluator, file: &Path) -> anyhow::Result<Frame> {
    if !fs::metadata(file)?.is_file() {
        bail!("it is not a file");
    }
    let (image, encoding) = encoded(ImageReader::open(file)?.with_guessed_format()?.decode()?);
    let step = image.width().saturating_mul(image.color().bytes_per_pixel().into());
    let big_endian = cfg!(target_endian = "big");
    let picture =
        Picture::new(image.width(), image.height(), step, encoding, big_endian, image.as_bytes())?;

    let start = Instant::now();
    let verdicts = evaluator.run(picture, None);
    let rules_us = start.elapsed().as_nanos().div_ceil(1000);
    let checked =
        verdicts.iter().map(|verdict| verdict.level).filter(|&level| level != Level::Unchecked);
    let level = checked.max().unwrap_or(Level::Unchecked);
    Ok(Frame { file: file.display().to_string(), level, rules_us, verdicts: verdicts.to_vec() })
}

/// The image as a camera would send it, and the name of that encoding.
fn encoded(image: DynamicImage) -> (DynamicImage, &'static str) {
    match image.color() {
        ColorType::L8 => (image, "mono8"),
        ColorType::L16 => (image, "mono16"),
        ColorType::Rgb16 => (image, "rgb16"),
        _ => (image.into_rgb8().into(), "rgb8"),
    }
}

fn document(frame: &Frame) -> Value {
    let rule = |Verdict { name, level, value, limit }: &Verdict| {
        let [value, limit] =
            [value, limit].map(|number| (*level != Level::Unchecked).then_some(number));
        (name.clone(), json!({"value": value, "level": level, "limit": limit}))
    };
    let rules: Map<_, _> = frame.verdicts.iter().map(rule).collect();
    json!({"file": frame.file, "level": frame.level, "rules_us": frame.rules_us, "rules": rules})
}

fn table(program: &Program, frames: &[Frame]) -> String {
    let header = ["file", "level"].into_iter().chain(program.rule_names()).map(String::from);
    let mut rows: Vec<Vec<String>> = vec![header.collect()];
    for frame in frames {
        let first = [frame.file.clone(), frame.level.name().into()];
        rows.push(first.into_iter().chain(frame.verdicts.iter().map(cell)).collect());
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn cell(&Verdict { level, value, .. }: &Verdict) -> String {
    let number = match value {
        _ if value.fract() == 0.0 => format!("{value}"),
        _ if value.abs() < 0.01 => format!("{value:.2e}"),
        _ => format!("{value:.3}"),
    };
    match level {
        Level::Ok => number,
        Level::Unchecked => "-".into(),
        Level::Warn | Level::Bad => format!("{number} {}", level.name()),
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
