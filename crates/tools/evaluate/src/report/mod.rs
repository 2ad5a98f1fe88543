//! The files of a report: a page, JSON, tables, JUnit and a recording of the suite's topics. A report
//! follows a run message by message, in memory that does not grow with the run's length.

mod junit;
mod page;
mod scene;
mod series;
mod tables;
mod trace;

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use safety_bag::Bag;
use safety_sim::Recorder;
use safety_suite::{Config, Published, STATE_TOPIC, Timeline};
use serde::Serialize;

pub use self::page::save_plots;
use self::tables::Table;
use self::trace::Trace;
use crate::{BagOutcome, Fleet, Origin, fleet};

/// The names of a replay's JSON document, its page, and the bag of the suite's topics.
pub(crate) const RESULT: &str = "replay.json";
const PAGE: &str = "report.html";
pub(crate) const RECORDING: &str = "safety-topics";

/// A report that is being made.
pub struct Report {
    folder: PathBuf,
    prefix: String,
    trace: Trace,
    /// What goes before each topic in the recording, if there is to be one.
    namespace: Option<&'static str>,
    recorder: Option<Result<Recorder, String>>,
}

impl Report {
    /// Starts one in `folder`. The name of each of its files starts with `prefix`.
    pub fn create(folder: &Path, prefix: &str) -> Result<Self, String> {
        fs::create_dir_all(folder).map_err(|cause| cannot_write(folder, cause))?;
        if prefix.is_empty() {
            fleet::forget(folder);
        }
        let rows = Table::create(&folder.join(format!("{prefix}timeline.csv")), trace::COLUMNS)?;
        let (folder, prefix) = (folder.into(), prefix.into());
        Ok(Self { folder, prefix, trace: Trace::new(rows), namespace: None, recorder: None })
    }

    /// Learns the suite's topics and sensors. It comes before the first message.
    pub fn configure(&mut self, config: &Config) {
        self.trace.configure(config);
    }

    /// Takes a message to or from the suite, which `timeline` has already seen.
    pub fn observe(&mut self, message: Published<'_>, timeline: &Timeline) {
        self.trace.observe(message, timeline);
    }

    /// Writes the page, the tables and the JUnit file, and gives the page's path. `notes` are
    /// sentences for the top of the page, and `failures` those that fail the run.
    pub fn finish(
        self,
        bag: &BagOutcome,
        notes: &[String],
        failures: &[String],
    ) -> Result<PathBuf, String> {
        let path = |name: &str| self.folder.join(format!("{}{name}", self.prefix));
        let bags = std::slice::from_ref(bag);
        if let Some(recorder) = self.recorder {
            recorder?.finish().map_err(|cause| cause.to_string())?;
        }
        let traced = self.trace.finish(&bag.outcome.summary.stops)?;
        tables::stops(&path("stops.csv"), bags)?;
        tables::topics(&path("topics.csv"), &bag.outcome.topics)?;
        tables::checks(&path("checks.csv"), &traced.checks)?;
        junit::save(&path("junit.xml"), bags, failures)?;
        page::save_bag(&path(PAGE), bag, &traced, notes, failures).map(|()| path(PAGE))
    }

    /// Also records the suite's topics, under names that `bag` does not have.
    pub(crate) fn record_beside(&mut self, bag: &Bag) {
        let is_taken = bag.topics().iter().any(|topic| topic.name.ends_with(STATE_TOPIC));
        self.namespace = Some(if is_taken { "/replay" } else { "" });
    }

    /// Takes a message from the suite.
    pub(crate) fn record(&mut self, message: Published<'_>, timeline: &Timeline) {
        // Playing the recording must not command a robot, so nothing else goes into it.
        let Published { topic, time, .. } = message;
        let is_news = topic.starts_with("/safety/") && !topic.starts_with("/safety/link/");
        let counts = (is_news || topic == "/diagnostics") && timeline.counted(time).is_some();
        let Some(namespace) = self.namespace.filter(|_| counts) else { return };
        let create = || Recorder::create(&self.folder.join(RECORDING)).map_err(|it| it.to_string());
        if let Ok(recorder) = self.recorder.get_or_insert_with(create) {
            recorder.record(Published { topic: &format!("{namespace}{topic}"), ..message });
        }
    }

    /// Also writes the JSON document, and a configuration that came from the bag.
    pub(crate) fn finish_replay(self, bag: &BagOutcome) -> Result<(), String> {
        let (folder, outcome) = (self.folder.clone(), &bag.outcome);
        if outcome.configuration.is_some_and(|origin| origin != Origin::Given) {
            let text = outcome.configuration_text.as_bytes();
            save(&folder.join("used.yaml"), |file| file.write_all(text))?;
        }
        self.finish(bag, &[], &[])?;
        save_json(&folder.join(RESULT), bag)
    }
}

pub(crate) fn save_fleet(
    fleet: &Fleet<'_>,
    folder: &Path,
    reports: &[impl AsRef<Path>],
) -> Result<(), String> {
    fs::create_dir_all(folder).map_err(|cause| cannot_write(folder, cause))?;
    tables::stops(&folder.join("stops.csv"), fleet.bags)?;
    tables::bags(&folder.join("bags.csv"), fleet.bags)?;
    junit::save(&folder.join("junit.xml"), fleet.bags, &[])?;
    let links: Vec<_> =
        reports.iter().map(|it| page::link(folder, &it.as_ref().join(PAGE))).collect();
    page::save_fleet(&folder.join(PAGE), fleet, &links)?;
    save_json(&folder.join(RESULT), fleet)
}

pub(crate) fn save_json(path: &Path, document: &impl Serialize) -> Result<(), String> {
    save(path, |file| {
        serde_json::to_writer_pretty(&mut *file, document).map(|()| writeln!(file))?
    })
}

/// Writes a file whole or not at all, so that no other process reads half of it.
fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let save = || {
        let folder = path.parent().unwrap_or(path);
        let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.into_inner()?.persist(path)?;
        Ok(())
    };
    save().map_err(|cause: io::Error| cannot_write(path, cause))
}

pub(crate) fn cannot_write(path: &Path, cause: impl Display) -> String {
    format!("cannot write {}: {cause}", path.display())
}
