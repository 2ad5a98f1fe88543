//! One HTML file that needs no other. All that comes from a bag travels in it as JSON, and the script
//! puts it on the page only as text.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::trace::Traced;
use crate::{BagOutcome, Fleet};

const HEAD: &str = concat!(
    include_str!("web/head.html"),
    "<style>\n",
    include_str!("web/page.css"),
    "</style>\n<script type=\"application/json\" id=\"data\">"
);
const SHARED: &str = include_str!("web/parts.js");
const BAG: &str =
    concat!(include_str!("web/plot.js"), include_str!("web/scene.js"), include_str!("web/bag.js"));
const FLEET: &str = include_str!("web/fleet.js");

pub(super) fn save_bag(
    path: &Path,
    run: &BagOutcome,
    trace: &Traced,
    notes: &[String],
    failures: &[String],
) -> Result<(), String> {
    #[derive(Serialize)]
    struct Data<'a> {
        run: &'a BagOutcome,
        trace: &'a Traced,
        notes: Vec<String>,
        failures: &'a [String],
        configuration: &'a str,
    }
    let notes = [notes, &run.outcome.method()].concat();
    let configuration = &run.outcome.configuration_text;
    save(path, &Data { run, trace, notes, failures, configuration }, BAG)
}

/// `links` has the parts of the way to each bag's page.
pub(super) fn save_fleet(
    path: &Path,
    fleet: &Fleet<'_>,
    links: &[Vec<String>],
) -> Result<(), String> {
    #[derive(Serialize)]
    struct Data<'a> {
        run: &'a Fleet<'a>,
        links: &'a [Vec<String>],
    }
    save(path, &Data { run: fleet, links }, FLEET)
}

/// Writes a page that `script` builds from `data`, with a report's tables and plots over time.
pub fn save_plots(path: &Path, data: &impl Serialize, script: &str) -> Result<(), String> {
    save(path, data, &[include_str!("web/plot.js"), script].concat())
}

/// The way from a folder to a file; empty if either is missing.
pub(super) fn link(from: &Path, to: &Path) -> Vec<String> {
    let (Ok(from), Ok(to)) = (from.canonicalize(), to.canonicalize()) else { return Vec::new() };
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let down = to.iter().skip(shared).map(|part| part.to_string_lossy().into());
    from.iter().skip(shared).map(|_| "..".into()).chain(down).collect()
}

fn save(path: &Path, data: &impl Serialize, script: &str) -> Result<(), String> {
    super::save(path, |file| {
        file.write_all(HEAD.as_bytes())?;
        data.serialize(&mut Serializer::with_formatter(&mut *file, Embedded))?;
        write!(file, "</script>\n<script>\n\"use strict\";\n{SHARED}{script}</script>\n")
    })
}

/// JSON without a `<`, so that nothing in it can end its element.
struct Embedded;

impl Formatter for Embedded {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        to.write_all(text.replace('<', "\\u003c").as_bytes())
    }
}
