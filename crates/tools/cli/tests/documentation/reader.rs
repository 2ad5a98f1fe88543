//! Does what the blocks of one page say.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use super::lookup::{Project, words};
use super::page::{Page, Piece};
use super::stand_ins::StandIns;
use crate::common::ROOT;

/// Words of the commands that take too long, and what is run in their place.
const SHORTENED: [(&str, &str); 4] = [
    ("--campaign 10000", "--campaign 4"),
    // One kilometre takes ten seconds, so this one's arguments are only parsed.
    ("--field 100", "--field 100 --help"),
    ("approach.yaml -c", "approach.yaml --budget 60 -c"),
    ("approach.yaml #", "approach.yaml --budget 3 #"),
];
const EXAMPLE: &str = "config/robot.yaml";

pub struct Reader<'a> {
    page: &'a Page,
    project: &'a Project,
    stand_ins: &'a StandIns,
    /// The words that any page sets as code.
    known: &'a BTreeSet<&'a str>,
    folder: TempDir,
}

impl<'a> Reader<'a> {
    pub fn new(
        page: &'a Page,
        project: &'a Project,
        stand_ins: &'a StandIns,
        known: &'a BTreeSet<&'a str>,
    ) -> Self {
        Self { page, project, stand_ins, known, folder: tempdir().unwrap() }
    }

    /// A result for each block.
    pub fn follow(&self) -> Vec<Result<()>> {
        let follow = |block| self.block(block).with_context(|| self.page.at(block));
        self.page.blocks.iter().map(follow).collect()
    }

    fn block(&self, Piece { text, kind, file, .. }: &Piece) -> Result<()> {
        match kind.as_str() {
            _ if kind.contains(" (") && kind.ends_with(')') => return Ok(()),
            "sh" => return text.lines().try_for_each(|line| self.command(line).map(drop)),
            "console" => return self.transcript(text),
            _ => {}
        }
        let file = file.as_deref().unwrap_or("shown");
        if let Ok(whole) = fs::read_to_string(Path::new(ROOT).join(file)) {
            let stray = text.lines().find(|line| !whole.contains(line));
            ensure!(stray.is_none(), "{file} does not have {stray:?}");
        } else {
            fs::write(self.folder.path().join(file), text)?;
        }
        if kind.starts_with("yaml") {
            self.stand_ins.provide(text, self.folder.path())?;
        }
        let line = match kind.as_str() {
            "yaml" => return self.load(Some(EXAMPLE), text, "safety check -c merged.yaml"),
            "yaml scenario" => return self.load(None, text, "safety sim merged.yaml"),
            "yaml search" => {
                let line = "safety falsify merged.yaml --budget 2 -c $root/config/lab/robot.yaml";
                return self.load(Some("config/lab/approach.yaml"), text, line);
            }
            "yaml labels" => format!("safety demo && safety replay out/demo-bag --expect {file}"),
            "visal" => format!("safety images frames --rules {file}"),
            "zls" => format!("safety verify {file}"),
            "mission" => format!("safety mission {file}"),
            "csv" if file != "shown" => return Ok(()),
            "c" => return self.compile(text),
            _ => bail!("unknown kind of block {kind:?}; see the top of tests/documentation/mod.rs"),
        };
        self.command(&line).map(drop)
    }

    fn transcript(&self, text: &str) -> Result<()> {
        ensure!(text.starts_with("$ "), "it must start with a command");
        for step in text[2..].split("\n$ ") {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let Some(printed) = self.command(line)? else { continue };
            let [shown, lines] = [shown, &printed].map(|text| text.lines().collect::<Vec<_>>());
            ensure!(fits(&shown, &lines), "`{line}`: it prints\n{printed}");
        }
        Ok(())
    }

    /// Runs a line and gives what it printed, or looks it up if it is not for `safety`.
    fn command(&self, line: &str) -> Result<Option<String>> {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = line.replace("cargo run --release -- ", "safety ");
        let (command, comment) = line.split_once(" # ").unwrap_or((&line, ""));
        if !command.starts_with("safety ") {
            return self.project.command(command).with_context(|| line.clone()).map(|()| None);
        }
        let is_linked = self.page.links.iter().any(|link| link.text.starts_with("../config"));
        let why = "`cargo install` brings no config/, so the page needs a link to ../config";
        ensure!(is_linked || !command.contains(" config/"), "{command}: {why}");
        self.stand_ins.provide(command, self.folder.path())?;

        let status = comment.split_once("exits ").map_or(Ok(0), |(_, rest)| rest[..1].parse())?;
        let shorten = |line: String, (long, short): &(&str, &str)| line.replace(long, short);
        let printed = self.run(&SHORTENED.iter().fold(format!("{command} #"), shorten), status)?;
        if let Some((_, draft)) = command.split_once(" > ").filter(|_| command.contains(" init ")) {
            let path = self.folder.path().join(draft);
            let mut draft = serde_saphyr::from_str(&fs::read_to_string(&path)?)?;
            fill_blanks(&mut draft, &repository_yaml(EXAMPLE)?);
            fs::write(path, draft.to_string())?;
        }
        Ok(Some(printed))
    }

    fn run(&self, line: &str, status: i32) -> Result<String> {
        // So that a busy computer leaves no proof undecided.
        let line = line.replace("safety verify ", "safety verify --timeout 3600 ");
        let output = self.stand_ins.shell(&line, self.folder.path());
        let printed = String::from_utf8([output.stdout, output.stderr].concat())?;
        let code = output.status.code().unwrap_or(-1);
        ensure!(code == status, "`{line}` exits {code}:\n{printed}");
        Ok(printed)
    }

    /// Runs a line on the text, merged into a file of the repository. Some page must also name each
    /// key that the text's sections take.
    fn load(&self, base: Option<&str>, text: &str, line: &str) -> Result<()> {
        let path = self.folder.path().join("merged.yaml");
        let mut whole = base.map_or(Ok(Value::Null), repository_yaml)?;
        let shown = serde_saphyr::from_str(text)?;
        let sections = sections(&shown, String::new());
        merge(&mut whole, shown);
        fs::write(&path, whole.to_string())?;
        self.run(line, 0)?;
        for section in sections {
            let mut wrong = whole.clone();
            wrong.pointer_mut(&section).context("no section")?["???"] = Value::Null;
            fs::write(&path, wrong.to_string())?;
            let said = self.run(line, 2)?;
            let keys = said.split_once("those here are").map_or("", |(_, keys)| keys);
            let unnamed: Vec<_> = words(keys).filter(|key| !self.known.contains(key)).collect();
            ensure!(unnamed.is_empty(), "no page has the keys {unnamed:?} of {section}");
        }
        Ok(())
    }

    fn compile(&self, statements: &str) -> Result<()> {
        let program = format!(
            "#include \"safety_e2e.h\"\nvoid drive(const uint8_t *twist);\n\
             void hear(const uint8_t *data, size_t size, int64_t now_ns) {{\n{statements}}}"
        );
        fs::write(self.folder.path().join("shown.c"), program)?;
        let line =
            r#"cc -std=c99 -Wall -Werror -c -I "$root/crates/foundation/e2e/include" shown.c"#;
        self.run(line, 0).map(drop)
    }
}

/// Whether these lines are the printed ones, where `...` stands for any number.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|from| fits(rest, &printed[from..])),
        ([line, shown @ ..], [same, printed @ ..]) => {
            *line == same.trim_end() && fits(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn repository_yaml(path: &str) -> Result<Value> {
    Ok(serde_saphyr::from_str(&fs::read_to_string(Path::new(ROOT).join(path))?)?)
}

fn merge(whole: &mut Value, part: Value) {
    match part {
        Value::Object(keys) if whole.is_object() => {
            keys.into_iter().for_each(|(key, value)| merge(&mut whole[key], value));
        }
        part => *whole = part,
    }
}

/// The JSON pointer of each mapping.
fn sections(value: &Value, at: String) -> Vec<String> {
    let below = |key: &dyn std::fmt::Display, value| sections(value, format!("{at}/{key}"));
    match value {
        Value::Object(keys) => {
            let inner = keys.iter().flat_map(|(key, value)| below(&key.replace('/', "~1"), value));
            inner.chain([at.clone()]).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, n)| below(&n, item)).collect()
        }
        _ => Vec::new(),
    }
}

/// Gives each blank the example's value for a key of that name, as a reader would give their own.
fn fill_blanks(draft: &mut Value, example: &Value) {
    for (key, value) in draft.as_object_mut().into_iter().flatten() {
        if value.is_null() {
            let sections = sections(example, String::new());
            let found = sections.iter().find_map(|at| example.pointer(&format!("{at}/{key}")));
            *value = found.cloned().unwrap_or_default();
        }
        fill_blanks(value, example);
    }
}
