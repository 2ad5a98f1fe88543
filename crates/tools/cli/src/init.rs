//! `safety init`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use safety_bag::Bag;
use safety_evaluate::Draft;
use safety_suite::config;

use crate::output;
use crate::progress::Progress;

/// Print a configuration from a bag, or from a Nav2 collision monitor's parameters
///
/// Facts that these cannot show are left blank, and `safety check` asks for them.
#[derive(clap::Args)]
pub struct Args {
    /// A bag's folder, one .mcap, .db3 or .bag file, or a Nav2 .yaml file
    #[arg(value_name = "BAG|FILE")]
    path: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(Args { path, json }: Args) -> anyhow::Result<ExitCode> {
    let draft = if is_yaml(&path) && !path.ends_with("metadata.yaml") {
        safety_evaluate::from_nav2(&config::read(&path)?, &path)?
    } else {
        from_bag(&path)?
    };
    if json { output::json(&draft) } else { output::text(draft.configuration.trim_end()) }?;
    Ok(ExitCode::SUCCESS)
}

/// Whether a file's name says that it is YAML.
pub fn is_yaml(path: &Path) -> bool {
    let end = path.extension().unwrap_or_default();
    ["yaml", "yml"].iter().any(|yaml| end.eq_ignore_ascii_case(yaml))
}

fn from_bag(path: &Path) -> anyhow::Result<Draft> {
    let bags = safety_evaluate::find_bags(&[path.into()]);
    if let [first, _, ..] = &bags[..] {
        bail!("{} holds several bags; name one, such as {}", path.display(), first.display());
    }
    let progress = Progress::new(1);
    let bag = Bag::open(&bags[0])?;
    let draft = safety_evaluate::init_with_progress(&bag, &|done| progress.set(0, done));
    drop(progress);
    bag.damage().iter().for_each(|damage| output::warn(format_args!("warning: {damage}")));
    if !draft.has_sensors {
        let topics = bag.topics().iter().map(|topic| {
            format!("{} ({}): {} messages", topic.name, topic.type_name, topic.messages)
        });
        let lines: String =
            topics.chain(draft.left_out).map(|line| format!("\n  {line}")).collect();
        bail!("{}: nothing to configure: {}{lines}", path.display(), safety_evaluate::NO_SENSORS);
    }
    Ok(draft)
}
