//! `safety verify`.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use safety_stream::prove::{Finding, Trace, Verdict, prove};
use safety_stream::{Clause, Machine, Module, World};
use safety_suite::{Config, Figures, Proof};
use serde_json::{Value, json};

use crate::files::{create_folder, write};
use crate::{UNDECIDED, init, output, trace};

/// A longer counterexample is shown without its middle. `--json` has all of it.
const SHOWN_STEPS: usize = 8;

/// Prove a stream program, or the suite's stop path with a configuration
#[derive(clap::Args)]
pub struct Args {
    /// The program; a .yaml file is taken for a configuration
    #[arg(required_unless_present = "config")]
    file: Option<PathBuf>,
    /// Prove the suite with this configuration instead
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    config: Option<PathBuf>,
    /// Seconds that Z3 gets for each question
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: u32,
    /// Keep the questions here as SMT-LIB files, to check again with any solver
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// The findings for one file, and the numbers that its parameters were given.
struct Checked {
    file: String,
    values: Vec<(&'static str, f64)>,
    findings: Vec<Finding>,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    args.config = args.config.or(args.file.take_if(|file| init::is_yaml(file)));
    let limit = Duration::from_secs(args.timeout.into());
    let mut files = Vec::new();
    if let Some(path) = &args.file {
        let findings = prove(&trace::load(path)?, limit)?;
        anyhow::ensure!(
            findings.iter().any(|finding| !finding.claims.is_empty()),
            "{} claims nothing; add a refinement type or an `assert`",
            path.display()
        );
        files.push(Checked { file: path.display().to_string(), values: Vec::new(), findings });
    }
    if let Some(path) = &args.config {
        let config = Config::load(path)?;
        Figures::of(&config).context("the configuration has no envelope")?;
        for proof in config.proofs() {
            let findings = prove(&with_values(&proof)?, limit)?;
            files.push(Checked { file: proof.file.into(), values: proof.values, findings });
        }
    }
    if let Some(folder) = &args.out {
        keep(folder, &files)?;
    }

    let verdicts = files.iter().flat_map(|file| &file.findings).map(|finding| &finding.verdict);
    let (verdict, status) = verdicts
        .map(|verdict| match verdict {
            Verdict::Refuted(_) => (0, verdict.name(), 1),
            Verdict::NotInductive(_) => (1, verdict.name(), 1),
            Verdict::Undecided(_) => (2, verdict.name(), UNDECIDED),
            Verdict::Proved => (3, verdict.name(), 0),
        })
        .min()
        .map(|(_, name, status)| (name, status))
        .context("there is nothing to prove")?;
    if args.json {
        output::json(
            &json!({"verdict": verdict, "files": Vec::from_iter(files.iter().map(document))}),
        )?;
    } else {
        files.iter().try_for_each(output::text)?;
        if args.config.is_some() {
            output::text(
                "This is about real numbers and one path. docs/proofs.md says what is only monitored or tested.",
            )?;
        }
        output::text(format_args!("Result: {verdict}"))?;
    }
    Ok(ExitCode::from(status))
}

fn with_values(proof: &Proof) -> anyhow::Result<Module> {
    let mut module = Module::compile(proof.file, proof.text)?;
    for (index, (name, value)) in proof.values.iter().enumerate() {
        if proof.values[..index].iter().any(|(earlier, _)| earlier == name) {
            // The value that a profile's replaces must also be one that the proof covers.
            Machine::new(&module.node(None)?, World::Model)?;
        }
        module.set(name, &value.to_string())?;
    }
    Ok(module)
}

fn keep(folder: &Path, files: &[Checked]) -> anyhow::Result<()> {
    create_folder(folder)?;
    let mut obligations =
        files.iter().flat_map(|file| &file.findings).flat_map(|it| &it.obligations);
    obligations.try_for_each(|(name, text)| write(&folder.join(name), text))
}

fn document(Checked { file, values, findings }: &Checked) -> Value {
    let clauses = |all: &[Clause]| {
        Vec::from_iter(all.iter().map(|it| json!({"line": it.line, "text": it.text})))
    };
    let finding = |it: &Finding| {
        let mut entry = json!({"name": it.name, "lemma": it.is_lemma, "verdict": it.verdict.name(),
            "assumptions": clauses(&it.assumptions), "claims": clauses(&it.claims)});
        if let Verdict::Refuted(trace) | Verdict::NotInductive(trace) = &it.verdict {
            let step = |values: &Vec<f64>| {
                Value::from_iter(
                    trace.columns.iter().map(|column| column.0.clone()).zip(values.iter().copied()),
                )
            };
            entry["broken"] = clauses(&trace.broken).into();
            entry["steps"] = trace.steps.iter().map(step).collect();
        }
        if let Verdict::Undecided(reason) = &it.verdict {
            entry["reason"] = reason.as_str().into();
        }
        entry
    };
    json!({"file": file, "parameters": values, "findings": Vec::from_iter(findings.iter().map(finding))})
}

impl Display for Checked {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.file)?;
        if !self.values.is_empty() {
            let show = |(name, value): &(&str, f64)| format!("{name} = {}", *value as f32);
            writeln!(f, "  with {}", Vec::from_iter(self.values.iter().map(show)).join(", "))?;
        }
        for Finding { name, is_lemma, assumptions, claims, verdict, .. } in &self.findings {
            writeln!(f, "  {}{name}: {}", if *is_lemma { "lemma " } else { "" }, verdict.name())?;
            match verdict {
                Verdict::Proved if *is_lemma => {}
                Verdict::Proved => {
                    list(f, "Given:", assumptions)?;
                    list(f, "At every step:", claims)?;
                }
                Verdict::Refuted(trace) => {
                    let last = trace.steps.len() - 1;
                    list(
                        f,
                        &format!("From the initial state, this fails at step {last}:"),
                        &trace.broken,
                    )?;
                    table(f, trace)?;
                }
                Verdict::NotInductive(trace) => {
                    list(
                        f,
                        "This fails after the steps below, which may be unreachable:",
                        &trace.broken,
                    )?;
                    table(f, trace)?;
                    writeln!(
                        f,
                        "    If no run gets there, claim what rules the first of them out."
                    )?;
                }
                Verdict::Undecided(reason) => writeln!(f, "    {reason}")?,
            }
        }
        Ok(())
    }
}

fn list(f: &mut Formatter<'_>, title: &str, clauses: &[Clause]) -> fmt::Result {
    if !clauses.is_empty() {
        writeln!(f, "    {title}")?;
    }
    clauses
        .iter()
        .try_for_each(|Clause { line, text, .. }| writeln!(f, "      line {line:<3}  {text}"))
}

/// A row for each stream, and a column for each step.
fn table(f: &mut Formatter<'_>, Trace { columns, steps, .. }: &Trace) -> fmt::Result {
    let shown = (0..steps.len()).filter(|step| *step == 0 || step + SHOWN_STEPS > steps.len());
    let width = columns.iter().map(|(name, _)| name.len()).fold(4, usize::max);
    write!(f, "    {:width$}", "step")?;
    shown.clone().try_for_each(|step| write!(f, " {step:>10}"))?;
    for (index, (name, sort)) in columns.iter().enumerate() {
        write!(f, "\n    {name:width$}")?;
        for value in shown.clone().map(|step| steps[step][index]) {
            write!(f, " {:>10}", sort.show(format!("{value:.5e}").parse().unwrap_or(value)))?;
        }
    }
    writeln!(f)
}
