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
mod realtime;
mod services;
mod settings;
mod tools;
mod transport;
mod watchdog;
mod work;

use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};

use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::clocks::Clocks;
use crate::driver::Driver;
use crate::graph::Graph;
use crate::latch::{LatchFile, LatchWriter};
use crate::outbox::Publishers;
use crate::services::Services;
use crate::settings::{BadInput, Settings};
use crate::tools::{doctor, init};
use crate::watchdog::Watchdog;

const LONGEST_START: Duration = Duration::from_secs(10);
const DECISION: &str = "decision";

fn main() -> ExitCode {
    transport::choose();
    let (writer, _flush_on_exit) = tracing_appender::non_blocking::NonBlockingBuilder::default()
        .buffered_lines_limit(1000)
        .finish(std::io::stderr());
    tracing_subscriber::fmt().with_writer(writer).with_target(false).init();

    let outcome = program_name().and_then(|name| match name {
        doctor::NAME => doctor::run(),
        init::NAME => init::run(),
        _ => serve(name).map(|()| ExitCode::SUCCESS),
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("{error:#}");
        ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
    })
}

fn serve(name: &'static str) -> Result<()> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let _in_runtime = runtime.enter();
    let stop = stop_on_signals()?;
    // A node with nothing to do stays, since the launch would only start it again.
    let sleep = || runtime.block_on(stop.cancelled());
    if Settings::foreseen().is_some_and(|settings| !work::exists(name, &settings)) {
        sleep();
        return Ok(());
    }
    let starting = limit_start(name);

    // This comes first because r2r panics on the bad ROS arguments that it reports.
    let graph = Graph::join(&format!("_{name}_graph"))?;
    let context = r2r::Context::create()?;
    let mut ros = r2r::Node::create(context.clone(), name, "")?;
    transport::widen()?;
    let settings = Settings::read(&ros)?;
    let mut clocks = Clocks::new(&mut ros, settings.use_sim_time)?;

    let holds_latch = name == DECISION && !settings.shadow;
    let latch = holds_latch.then(|| settings.home().map(LatchFile::new)).transpose()?;
    let stored = latch.as_ref().and_then(LatchFile::load);
    let Some(node) = work::build(name, &settings, stored, clocks.now()?)? else {
        drop(starting);
        sleep();
        return Ok(());
    };
    let watchdog = Watchdog::default();
    if name == DECISION {
        watchdog.start_reporting();
    }

    let (services, resets) = Services::start(context, &ros.name()?, &settings, &node, &stop)?;
    let publishers = Publishers::new(&mut ros, &node.outputs, latch.map(LatchWriter::start))?;
    let (watcher, reports) = peers::watch(graph, ros.fully_qualified_name()?, &node, &stop)?;
    tracing::info!("{} is up", ros.fully_qualified_name()?);
    let driver = Driver::new(ros, node, clocks, publishers, reports, resets, watchdog);
    drop(starting);
    let outcome = driver.and_then(|driver| driver.run(&stop));

    // A node that leaves the graph in order does not linger there as a ghost.
    stop.cancel();
    services.join();
    runtime.block_on(watcher)?;
    outcome
}

/// The node or tool that this program was installed as.
fn program_name() -> Result<&'static str> {
    let program = std::env::args_os().next().unwrap_or_default();
    let names: Vec<_> = work::names().chain([doctor::NAME, init::NAME]).collect();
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

/// Fast DDS can hang while many processes join at once. Unless the result is dropped in time, this
/// ends the process, so that the launch starts it again.
fn limit_start(name: &'static str) -> mpsc::Sender<()> {
    let (starting, started) = mpsc::channel();
    std::thread::spawn(move || {
        if started.recv_timeout(LONGEST_START) == Err(RecvTimeoutError::Timeout) {
            eprintln!("{name} has not joined the ROS graph in {LONGEST_START:?}");
            // An orderly exit would wait for the same locks.
            std::process::abort();
        }
    });
    starting
}
