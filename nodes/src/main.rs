//! Runs one of the suite's cores as a ROS 2 node. It moves bytes, reads the clocks and keeps the
//! latch file. It must not know what any message means, or decide anything about motion.
//!
//! The main thread belongs to the core. Whatever may block (services, the graph, files, logs) runs
//! on other threads and talks to it through channels.

mod clocks;
mod copies;
mod driver;
mod graph;
mod inbox;
mod latch;
mod outbox;
mod peers;
mod services;
mod settings;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use safety_base::Now;
use safety_suite::{NODES, Node, Start, wire};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::clocks::Clocks;
use crate::driver::Driver;
use crate::graph::Graph;
use crate::latch::{LatchFile, LatchWriter};
use crate::outbox::Publishers;
use crate::services::Services;
use crate::settings::{BadInput, Settings};

const SIMULATOR: &str = "sim";
const LATCH_HOLDER: &str = "decision";

fn main() -> ExitCode {
    let (writer, _flush_on_exit) = tracing_appender::non_blocking::NonBlockingBuilder::default()
        .buffered_lines_limit(1000)
        .finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(writer).with_target(false).init();

    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("{error:#}");
    ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
}

fn run() -> Result<()> {
    let name = program_name()?;
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _in_runtime = runtime.enter();
    let stop = stop_on_signals()?;

    // This comes first because r2r panics on the bad ROS arguments that it reports.
    let graph = Graph::join(&format!("_{name}_graph"))?;
    let context = r2r::Context::create()?;
    let mut ros = r2r::Node::create(context.clone(), name, "")?;
    let settings = Settings::read(&ros)?;
    let mut clocks = Clocks::new(&mut ros, settings.use_sim_time)?;

    let holds_latch = name == LATCH_HOLDER && !settings.shadow;
    let latch = holds_latch.then(|| LatchFile::of_namespace(&settings.namespace)).transpose()?;
    let stored = latch.as_ref().and_then(LatchFile::load);
    let node = build(name, &settings, stored, clocks.now()?)?;

    let (services, resets) = Services::start(context, &ros.name()?, &settings, &node, &stop)?;
    let publishers = Publishers::new(&mut ros, &node.outputs, latch.map(LatchWriter::start))?;
    let (watcher, reports) = peers::watch(graph, ros.fully_qualified_name()?, &node, &stop)?;
    tracing::info!("{} is up", ros.fully_qualified_name()?);
    let outcome = Driver::new(ros, node, clocks, publishers, reports, resets)
        .and_then(|driver| driver.run(&stop));

    // A node that leaves the graph in order does not linger there as a ghost.
    stop.cancel();
    services.join();
    runtime.block_on(watcher)?;
    outcome
}

/// The node that this program was installed as.
fn program_name() -> Result<&'static str> {
    let program = std::env::args_os().next().unwrap_or_default();
    let names = [NODES.as_slice(), &[SIMULATOR]].concat();
    let found = names.iter().find(|name| Path::new(&program).ends_with(name));
    found.copied().with_context(|| BadInput(format!("run this as one of: {}", names.join(", "))))
}

fn stop_on_signals() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}

fn build(name: &str, settings: &Settings, latch: Option<String>, now: Now) -> Result<Node> {
    if name == SIMULATOR {
        settings.require_demo()?;
        return Ok(safety_sim::demo::node(now));
    }
    let start = Start { now, latch, shadow: settings.shadow, auto_reset: settings.shadow };
    let mut nodes = wire(&settings.load_config()?, &start).into_iter();
    nodes.find(|node| node.name == name).with_context(|| format!("the wiring has no {name}"))
}
