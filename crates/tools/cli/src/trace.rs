//! `safety trace`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use safety_stream::{Clause, Machine, Module, Port, World};

use crate::output;

/// Far more than any controller's text.
const MAX_BYTES: u64 = 1 << 20;

/// Run a stream program on its models, and print its outputs as CSV
#[derive(clap::Args)]
pub struct Args {
    /// The program
    file: PathBuf,
    /// How many steps, from step 0
    #[arg(long, value_name = "N")]
    steps: u32,
    /// The node to run, if not the last
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// A parameter's value, or an input's or a `robot_get`'s at each step; the last one is held
    #[arg(long, value_name = "NAME=VALUE,...")]
    set: Vec<String>,
}

/// Reads and checks a program.
pub fn load(path: &Path) -> anyhow::Result<Module> {
    let name = path.display().to_string();
    let unreadable = || format!("cannot read {name}");
    ensure!(path.metadata().with_context(unreadable)?.len() <= MAX_BYTES, "{name} is over 1 MiB");
    Ok(Module::compile(&name, &std::fs::read_to_string(path).with_context(unreadable)?)?)
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut module = load(&args.file)?;
    let program = module.node(args.node.as_deref())?;
    let (inputs, ports) = (program.inputs().len(), [program.inputs(), program.sensors()].concat());
    let mut given = vec![Vec::new(); ports.len()];
    for setting in &args.set {
        let (name, values) = setting.split_once('=').context("--set takes NAME=VALUE")?;
        match ports.iter().position(|port| port.name == name.trim()) {
            Some(index) => given[index] = read(ports[index], values)?,
            None => module.set(name.trim(), values)?,
        }
    }
    let needed = program.unmodelled();
    if let Some((Port { name, .. }, _)) =
        ports.iter().zip(&given).find(|(port, values)| values.is_empty() && needed.contains(port))
    {
        bail!("`{name}` needs values: give them with --set {name}=1,2,3");
    }
    let mut machine = Machine::new(&module.node(args.node.as_deref())?, World::Model)?;

    let (outputs, stores) = (program.outputs(), program.stores());
    // A node without a result is there for what it stores.
    let columns = if outputs.is_empty() { &stores } else { &outputs };
    let plain = |c: char| c.is_alphanumeric() || "_./'".contains(c);
    let names = columns.iter().map(|port| format!(",{}", port.name.replace(|c| !plain(c), "_")));
    output::text(format_args!("step{}", String::from_iter(names)))?;
    let (assumptions, claims) = (program.assumptions(), program.claims());
    let mut failure = None;
    for step in 0..args.steps as usize {
        let now =
            given.iter().map(|values| values.get(step).or(values.last()).copied().unwrap_or(0.0));
        let now: Vec<_> = now.collect();
        machine.step(&now[..inputs], &now[inputs..]);
        let cells = columns.iter().zip(machine.outputs().chain(machine.stores()));
        let cells = cells.map(|(port, value)| format!(",{}", port.sort.show(value)));
        output::text(format_args!("{step}{}", String::from_iter(cells)))?;
        let mut clauses =
            assumptions.iter().chain(&claims).zip(machine.assumptions().chain(machine.claims()));
        failure = failure.or(clauses.find(|(_, holds)| !holds).map(|(clause, _)| (step, clause)));
    }
    if let Some((step, Clause { line, text, .. })) = failure {
        output::warn(format_args!("warning: line {line} first fails at step {step}: {text}"));
    }
    Ok(ExitCode::SUCCESS)
}

fn read(Port { name, sort }: Port<'_>, values: &str) -> anyhow::Result<Vec<f64>> {
    let wrong = |value| format!("`{name}` is of type {}, and `{value}` is not", sort.name());
    values.split(',').map(|value| sort.read(value).with_context(|| wrong(value))).collect()
}
