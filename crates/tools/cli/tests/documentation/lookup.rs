//! Checks a command without running it: what it names must exist in the repository.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use safety_suite::{Config, Start, absolute, wire};

use crate::common::{ROOT, safety};

/// Other people's programs, of whose arguments only our own paths can be checked.
const FOREIGN: [&str; 9] =
    ["rosdep", "source", "export", "sudo", "rviz2", "cp", "loginctl", "git", "cd"];
const FOLDERS: [&str; 6] = ["config/", "crates/", "scripts/", "tests/", "launch/", "docs/"];

/// The names, keys and flags in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).filter(|word| !word.is_empty())
}

fn flags(text: &str) -> impl Iterator<Item = &str> {
    let is_flag = |word: &&str| word.trim_start_matches('-').starts_with(char::is_lowercase);
    words(text).filter(|word| word.starts_with('-')).filter(is_flag)
}

/// The text of a file, or of all that are in a folder.
fn read(path: &str) -> String {
    let files = walkdir::WalkDir::new(Path::new(ROOT).join(path)).into_iter();
    let files = files.filter_entry(|file| file.file_name() != "target").flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

fn has(path: &str, text: &str) -> Result<()> {
    ensure!(read(path).contains(text), "{path} does not have {text}");
    Ok(())
}

/// What the repository offers.
pub struct Project {
    /// The help of `safety` and of each command below it.
    help: BTreeMap<String, String>,
}

impl Project {
    pub fn read() -> Self {
        let (mut help, mut commands) = (BTreeMap::new(), vec!["safety".to_string()]);
        while let Some(command) = commands.pop() {
            let args: Vec<_> = command.split(' ').skip(1).chain(["-h"]).collect();
            let text = String::from_utf8(safety(ROOT, &args, 0).stdout).unwrap();
            let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1);
            let names = listed.map_while(|line| words(line).next()).filter(|name| *name != "help");
            commands.extend(names.map(|name| format!("{command} {name}")));
            help.insert(command, text);
        }
        Self { help }
    }

    /// Each option's command, and its short and long spellings.
    pub fn options(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.help.iter().flat_map(|(command, text)| {
            let lines = text.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
            let heads = lines.filter_map(|line| line.split("  ").next());
            heads.map(|head| (command.as_str(), flags(head).collect()))
        })
    }

    /// Checks code within a sentence, if it is a command, an option or a path of ours.
    pub fn mention(&self, text: &str) -> Result<()> {
        let text = text.strip_prefix("time ").unwrap_or(text);
        match text.split_once(' ').map(|(program, _)| program) {
            Some("safety" | "ros2" | "cargo" | "colcon") => self.command(text),
            _ if text.starts_with("scripts/") => self.command(text),
            _ if text.starts_with("--") => flags(text).take(1).try_for_each(|flag| {
                let is_ours = self.options().any(|(_, spellings)| spellings.contains(&flag));
                let is_ours = is_ours || tool_takes("", flag).is_ok();
                let is_foreign = ["--ros-args", "--cmake-args"].contains(&flag);
                if is_ours || is_foreign { Ok(()) } else { has("scripts", flag) }
            }),
            _ => paths(text),
        }
    }

    pub fn command(&self, line: &str) -> Result<()> {
        paths(line)?;
        for part in line.split(" && ") {
            let all = part.split_whitespace().skip_while(|word| word.contains('='));
            match &all.collect::<Vec<_>>()[..] {
                [] => {}
                ["safety", ..] => self.own(part)?,
                ["ros2", rest @ ..] => ros(rest)?,
                ["cargo", rest @ ..] => cargo(rest)?,
                ["colcon", ..] => (words(part).filter_map(|word| word.strip_prefix("-D")))
                    .try_for_each(|variable| has("nodes", &format!("set({variable} ")))?,
                ["scripts/with-ros", ..] => {}
                [script, ..] if script.starts_with("scripts/") => {
                    // Some pass their options on to `safety`.
                    let mut own = flags(part).filter(|flag| flag.starts_with("--"));
                    own.try_for_each(|flag| self.mention(flag))?;
                }
                [program, ..] if FOREIGN.contains(program) => {}
                [program, ..] => bail!("unknown command `{program}`"),
            }
        }
        Ok(())
    }

    fn own(&self, line: &str) -> Result<()> {
        let starts = |name: &&String| format!("{line} ").starts_with(&format!("{name} "));
        let name = self.help.keys().rfind(starts).context("no command")?;
        let has_none = name == "safety" && !line.starts_with("safety -");
        ensure!(!has_none, "`{line}` is no command");
        for flag in flags(line) {
            let mut options = self.options().filter(|(command, _)| command == name);
            ensure!(options.any(|(_, it)| it.contains(&flag)), "`{name}` has no {flag}");
        }
        Ok(())
    }
}

/// Each of our paths must exist, but for those with a placeholder in capitals or a `*`.
fn paths(text: &str) -> Result<()> {
    for word in text.split_whitespace() {
        let path = word.split_once("/share/safety/").map_or(word, |(_, installed)| installed);
        let path = path.split("::").next().unwrap_or(path);
        let is_pattern = path.contains(['*', '{']) || path.contains("NAME");
        if FOLDERS.iter().any(|folder| path.starts_with(folder)) && !is_pattern {
            ensure!(Path::new(ROOT).join(path).exists(), "there is no {path}");
        }
    }
    Ok(())
}

fn ros(args: &[&str]) -> Result<()> {
    match args {
        ["launch", "safety", name, rest @ ..] => {
            let file = format!("launch/{}.launch.xml", name.trim_end_matches(".launch.xml"));
            has(&file, "<launch>")?;
            let mut given = rest.iter().filter_map(|word| word.split_once(":="));
            given.try_for_each(|(name, _)| has(&file, &format!("<arg name=\"{name}\"")))
        }
        ["run", "safety", name, rest @ ..] => {
            let build = read("nodes/CMakeLists.txt");
            let names = build.split("foreach(name").nth(1).and_then(|list| list.split(')').next());
            ensure!(words(names.unwrap_or("")).any(|it| it == *name), "{name} is not installed");
            flags(&rest.join(" ")).try_for_each(|flag| tool_takes(&format!("{name}.rs"), flag))
        }
        [verb @ ("topic" | "service"), action, rest @ ..] => {
            let mut names = rest.iter().filter(|word| word.contains('/'));
            let (name, kind) = (names.next().context("it names nothing")?, names.next());
            let name = name.strip_prefix("/demo").unwrap_or(name);
            let fits = |topic: &str, type_name: &str| {
                absolute(topic) == name && kind.is_none_or(|kind| *kind == type_name)
            };
            let config = Config::load(&Path::new(ROOT).join("config/robot.yaml"))?;
            let has_it =
                wire(&config, &Start::default()).iter().any(|node| match (*verb, *action) {
                    ("service", _) => {
                        node.reset_service.iter().any(|it| fits(it, "std_srvs/srv/Trigger"))
                    }
                    (_, "pub") => node.inputs.iter().any(|it| fits(&it.topic, it.type_name)),
                    _ => node.outputs.iter().any(|it| fits(&it.topic, it.type_name)),
                });
            ensure!(has_it, "no node has that {verb} with that type");
            Ok(())
        }
        ["launch" | "run"] | ["bag", ..] => Ok(()),
        _ => bail!("unknown command of ros2"),
    }
}

/// The tools under `ros2 run` cannot be built here, so their options are read from their source.
fn tool_takes(file: &str, flag: &str) -> Result<()> {
    let field = flag.trim_start_matches('-').replace('-', "_");
    let field = if flag.starts_with("--") { format!("{field}: ") } else { field };
    has(&format!("nodes/src/tools/{file}"), &format!(")]\n    {field}")).context(flag.to_owned())
}

fn cargo(args: &[&str]) -> Result<()> {
    let exists = |folder: &str, name: &str| {
        let all = ["crates", "tests", "nodes"].map(|top| Path::new(ROOT).join(top));
        let mut all = all.iter().flat_map(walkdir::WalkDir::new).flatten();
        all.any(|file| file.path().with_extension("").ends_with(Path::new(folder).join(name)))
    };
    args.windows(2).try_for_each(|pair| match *pair {
        ["-p", package] => has("Cargo.lock", &format!("name = \"{package}\"")),
        ["--test", name] if !exists("tests", name) => bail!("there is no test {name}"),
        ["--bench", name] if !exists("benches", name) => bail!("there is no benchmark {name}"),
        _ => Ok(()),
    })
}
