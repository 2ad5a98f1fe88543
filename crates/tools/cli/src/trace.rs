//! `safety trace`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use safety_stream::{Clause, Machine, Module, Port, World};
use safety_suite::config;

use crate::output;
use crate::table::{self, Decimal, Table};

/// Rows are printed in runs of about this many bytes.
const PRINTED_AT_ONCE: usize = 1 << 16;

/// Run a stream program on its models, and print its outputs as CSV
#[derive(clap::Args)]
pub struct Args {
    /// The program
    file: PathBuf,
    /// How many steps, from step 0 [default: one for each row of the inputs]
    #[arg(long, value_name = "N", required_unless_present = "inputs")]
    steps: Option<u32>,
    /// A row for each step, and a column for each input and `robot_get` that --set does not give
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// The decimal sign, for a file whose numbers can be read either way
    #[arg(long, requires = "inputs")]
    decimal: Option<Decimal>,
    /// The node to run, if not the last
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// A parameter's value, or an input's or a `robot_get`'s at each step; the last one is held
    #[arg(long, value_name = "NAME=VALUE,...")]
    set: Vec<String>,
}

/// Reads and checks a program.
pub fn load(path: &Path) -> anyhow::Result<Module> {
    Ok(Module::compile(&path.display().to_string(), &config::read(path)?)?)
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut module = load(&args.file)?;
    let program = module.node(args.node.as_deref())?;
    let (inputs, ports) = (program.inputs().len(), [program.inputs(), program.sensors()].concat());
    let mut given = vec![Vec::new(); ports.len()];
    for setting in &args.set {
        let (name, values) = setting.split_once('=').context("--set takes NAME=VALUE")?;
        match ports.iter().position(|port| port.name == name.trim()) {
            Some(index) => {
                given[index] = values
                    .split(',')
                    .map(|value| read(&ports[index], value))
                    .collect::<Result<_, _>>()?
            }
            None => module.set(name.trim(), values)?,
        }
    }
    let needed = program.unmodelled();
    let open = (ports.iter().zip(&mut given))
        .filter(|(port, values)| values.is_empty() && needed.contains(port))
        .collect::<Vec<_>>();
    let rows = match (&args.inputs, open.first()) {
        (Some(path), _) => fill(open, path, args.decimal)?,
        (None, Some((Port { name, .. }, _))) => {
            bail!("`{name}` needs values: give them with --set {name}=1,2,3 or --inputs FILE.csv")
        }
        (None, None) => 0,
    };
    let mut machine = Machine::new(&module.node(args.node.as_deref())?, World::Model)?;

    let (outputs, stores) = (program.outputs(), program.stores());
    // A node without a result is there for what it stores.
    let columns = if outputs.is_empty() { &stores } else { &outputs };
    let plain = |c: char| c.is_alphanumeric() || "_./'".contains(c);
    let names = columns.iter().map(|port| format!(",{}", port.name.replace(|c| !plain(c), "_")));
    let mut text = format!("step{}", String::from_iter(names));
    let (assumptions, claims) = (program.assumptions(), program.claims());
    let mut failure = None;
    for step in 0..args.steps.map_or(rows, |steps| steps as usize) {
        if text.len() < PRINTED_AT_ONCE {
            text.push('\n');
        } else {
            output::text(std::mem::take(&mut text))?;
        }
        let now =
            given.iter().map(|values| values.get(step).or(values.last()).copied().unwrap_or(0.0));
        let now: Vec<_> = now.collect();
        machine.step(&now[..inputs], &now[inputs..]);
        let cells = columns.iter().zip(machine.outputs().chain(machine.stores()));
        text += &step.to_string();
        cells.for_each(|(port, value)| text.extend([",", &port.sort.show(value)]));
        let mut clauses =
            assumptions.iter().chain(&claims).zip(machine.assumptions().chain(machine.claims()));
        failure = failure.or(clauses.find(|(_, holds)| !holds).map(|(clause, _)| (step, clause)));
    }
    output::text(text)?;
    if let Some((step, Clause { line, text, .. })) = failure {
        output::warn(format_args!("warning: line {line} first fails at step {step}: {text}"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives each port its column of a file, and says how many rows that has.
fn fill(
    open: Vec<(&Port<'_>, &mut Vec<f64>)>,
    path: &Path,
    decimal: Option<Decimal>,
) -> anyhow::Result<usize> {
    let (file, names) = (path.display(), Vec::from_iter(open.iter().map(|(port, _)| port.name)));
    ensure!(!names.is_empty(), "no input is left for {file} to give; use --steps alone");
    let Table { columns, lines, .. } = table::read(path, &names, decimal)?;
    ensure!(!lines.is_empty(), "{file} has no rows");
    for ((port, values), column) in open.into_iter().zip(columns) {
        for (value, line) in column.iter().zip(&lines) {
            let value = read(port, &value.to_string());
            values.push(value.with_context(|| format!("{file}: line {line}"))?);
        }
    }
    Ok(lines.len())
}

fn read(Port { name, sort }: &Port<'_>, value: &str) -> anyhow::Result<f64> {
    let wrong = || format!("`{name}` is of type {}, and `{value}` is not", sort.name());
    sort.read(value).with_context(wrong)
}
