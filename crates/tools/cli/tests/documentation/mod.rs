//! Follows the README and each page under docs/ as a reader would, each in an empty folder.
//!
//! | A block marked | Is |
//! |---|---|
//! | `sh` | run line by line; each must exit 0, unless its comment says `exits N` |
//! | `console` | the same after each `$`, and must print the lines below it; `...` stands for any |
//! | `yaml` | merged into config/robot.yaml, and checked |
//! | `yaml scenario`, `yaml search`, `yaml labels` | simulated, searched, or scored against the demo |
//! | `visal`, `zls`, `mission`, `c` | compiled and, but for C, run or proved |
//! | `csv` | only saved, for a later command |
//! | anything with `(a reason)` after it | skipped |
//!
//! A block after a paragraph that ends with "`NAME`:" is that file: it is saved, or if the
//! repository has the file, it must be an excerpt. Commands that need ROS or a checkout, and those
//! within sentences, are [looked up](lookup) and not run.

mod lookup;
mod page;
mod reader;
mod stand_ins;

use std::collections::BTreeSet;
use std::thread;

use anyhow::{Context, Result, ensure};

use self::lookup::Project;
use self::page::Page;
use self::reader::Reader;
use self::stand_ins::StandIns;

#[track_caller]
fn assert_none(results: impl IntoIterator<Item = Result<()>>) {
    let faults = results.into_iter().filter_map(|result| Some(format!("{:#}", result.err()?)));
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Every word that the pages set as code.
fn vocabulary(pages: &[Page]) -> BTreeSet<&str> {
    let code = pages.iter().flat_map(|page| {
        page.spans.iter().map(|span| &span.text).chain(page.blocks.iter().map(|block| &block.text))
    });
    code.flat_map(|text| lookup::words(text)).collect()
}

#[test]
fn every_block_works() {
    let (pages, project, stand_ins) = (Page::all(), Project::read(), StandIns::make());
    let known = vocabulary(&pages);
    let follow = |page| Reader::new(page, &project, &stand_ins, &known).follow();
    let results: Vec<_> = thread::scope(|scope| {
        let readers: Vec<_> = pages.iter().map(|page| scope.spawn(|| follow(page))).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    });
    assert!(results.len() > 40, "only {} blocks were found", results.len());
    assert_none(results);
}

#[test]
fn what_a_sentence_names_exists() {
    let project = &Project::read();
    assert_none(Page::all().iter().flat_map(|page| {
        page.spans.iter().map(|span| project.mention(&span.text).with_context(|| page.at(span)))
    }));
}

#[test]
fn every_link_leads_somewhere() {
    assert_none(Page::all().iter().flat_map(|page| {
        page.links.iter().map(|link| page.resolve(&link.text).with_context(|| page.at(link)))
    }));
}

#[test]
fn every_option_is_on_some_page() {
    let (pages, project) = (Page::all(), Project::read());
    let known = vocabulary(&pages);
    assert_none(project.options().map(|(command, spellings)| {
        let is_known = spellings.iter().any(|flag| known.contains(flag));
        let is_usual = ["--help", "--version"].iter().any(|flag| spellings.contains(flag));
        ensure!(is_known || is_usual, "no page has {spellings:?} of `{command}`");
        Ok(())
    }));
}

#[test]
fn every_key_beside_the_examples_is_on_some_page() {
    let (project, stand_ins, pages) = (Project::read(), StandIns::make(), Page::all());
    let example = include_str!("../../../../../config/robot.yaml");
    let page = Page::parse("config/robot.yaml", &format!("```yaml\n{example}terrain: {{}}\n```"));
    assert_none(Reader::new(&page, &project, &stand_ins, &vocabulary(&pages)).follow());
    assert!(Reader::new(&page, &project, &stand_ins, &BTreeSet::new()).follow()[0].is_err());
}

#[test]
fn mistakes_are_found() {
    let (project, stand_ins, pages) = (Project::read(), StandIns::make(), Page::all());
    let known = vocabulary(&pages);
    for (kind, text, cause) in [
        ("sh", "safety check --confg robot.yaml", "unexpected argument"),
        ("sh", "safety check -c robot.yaml  # exits 1", "exits 0"),
        ("sh", "safety sim config/scenarios/wall.yaml", "a link to ../config"),
        ("sh", "ros2 launch safety bringup shadows:=true", "shadows"),
        ("sh", "ros2 run safety doctor --second 3", "--second"),
        ("sh", "ros2 topic pub /safety/profile std_msgs/msg/Bool", "no node"),
        ("sh", "scripts/tests", "scripts/tests"),
        ("sh", "make all", "unknown command"),
        ("console", "$ safety check -c robot.yaml\nAll is well.\n...", "it prints"),
        ("yaml", "envelope: {margn: 0.3}", "unknown key"),
        ("yaml scenario", "{duration: 1, driver: [], wrld: []}", "unknown key"),
        ("visal", "input Camera c; rule r { yield fine; }", "fine"),
        ("zls", "let node f x = assert x > 0.; x", "exits 1"),
        ("", "anything", "unknown kind"),
    ] {
        let page = Page::parse("docs/wrong.md", &format!("```{kind}\n{text}\n```"));
        let result = Reader::new(&page, &project, &stand_ins, &known).follow().remove(0);
        let said = format!("{:#}", result.expect_err(text));
        assert!(said.contains(cause), "{text}: {said}");
    }
    assert!(pages[0].resolve("docs/modes.md#overide").is_err());
    assert!(project.mention("safety replay --budget 3").is_err());
}
