//! `safety init`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use safety_bag::Bag;

use crate::output;

/// Print a configuration from a bag's topics, rates and transforms
///
/// Facts that a bag cannot show are left blank, and `safety check` asks for them.
#[derive(clap::Args)]
pub struct Args {
    /// A bag's folder, or one .mcap or .db3 file
    bag: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let bag = Bag::open(&args.bag)?;
    bag.damage().iter().for_each(|damage| output::warn(format_args!("warning: {damage}")));
    let draft = safety_evaluate::init(&bag);
    if !draft.has_sensors {
        let topics = bag.topics().iter().map(|topic| {
            format!("{} ({}): {} messages", topic.name, topic.type_name, topic.messages)
        });
        let lines: String =
            topics.chain(draft.left_out).map(|line| format!("\n  {line}")).collect();
        bail!(
            "{}: nothing to configure: {}{lines}",
            args.bag.display(),
            safety_evaluate::NO_SENSORS
        );
    }
    if args.json { output::json(&draft) } else { output::text(draft.configuration.trim_end()) }?;
    Ok(ExitCode::SUCCESS)
}
