//! `ros2 run safety init`: records the graph's sensors for a moment, and drafts from that bag.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use safety_bag::{Bag, BagWriter};
use safety_base::{Header, Twist};
use safety_onboard::doctor::Topic;
use safety_suite::{Delivery, Input};
use safety_wire::Command;

use super::visitor::Visitor;
use crate::clocks::Clocks;
use crate::settings::{BadInput, Settings};

pub const NAME: &str = "init";

/// Print a configuration for the robot that is running
///
/// Facts that its topics cannot show are left blank, and `safety check` asks for them.
#[derive(clap::Parser)]
#[command(name = NAME, bin_name = "ros2 run safety init")]
struct Args {
    /// How long to listen; drive meanwhile, and it also finds the robot's own parts in the lidars
    #[arg(long, default_value = "5", value_parser = super::seconds)]
    seconds: f64,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run() -> Result<ExitCode> {
    let args: Args = super::arguments();
    let mut visitor = Visitor::join(NAME)?;
    let topics = visitor.topics()?;
    let is_simulated = topics.get("/clock").is_some_and(|clock| !clock.publishers.is_empty());
    let use_sim_time = is_simulated || Settings::read(&visitor.ros)?.use_sim_time;
    let mut clocks = Clocks::new(&mut visitor.ros, use_sim_time)?;
    let inputs: Vec<_> = topics.keys().filter_map(|name| input(name, &topics)).collect();
    eprintln!("Listening to {} topics for {} s", inputs.len(), args.seconds);
    let heard = visitor.listen(&inputs, &mut clocks, args.seconds, usize::MAX)?;

    let folder = tempfile::Builder::new().prefix("safety").tempdir()?;
    let (mut bag, now) = (BagWriter::create(folder.path())?, clocks.now()?.ros);
    for (Input { topic, type_name, delivery }, messages) in inputs.iter().zip(heard) {
        let id = bag.add_topic(topic, type_name, false)?;
        // Until the first `/clock`, a message has no time of arrival.
        let dated = messages.iter().filter(|m| m.at.ros.0 > 0 || *delivery == Delivery::Retained);
        dated.clone().try_for_each(|message| bag.write(id, message.at.ros, &message.bytes))?;
        // A robot at rest is sent no commands, and their topic is still wanted.
        let stamped = [false, true].into_iter().find(|&s| Command::type_name(s) == *type_name);
        if let (Some(stamped), 0) = (stamped, dated.count()) {
            let zero = Command { header: stamped.then(Header::default), twist: Twist::ZERO };
            bag.write(id, now, zero.encode(&mut Vec::new()))?;
        }
    }
    bag.finish()?;
    let draft = safety_evaluate::init(&Bag::open(folder.path())?);
    let nothing = match now.0 {
        0 => "simulated time stands still: nothing comes on /clock",
        _ => "no lidar, camera or odometry publishes in this ROS_DOMAIN_ID",
    };
    ensure!(
        draft.has_sensors,
        BadInput([&[nothing.into()], &draft.left_out[..]].concat().join("\n"))
    );
    if args.json {
        println!("{}", serde_json::to_string_pretty(&draft)?);
    } else {
        println!("{}", draft.configuration.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}

/// The subscription for a topic that a draft can use.
fn input(name: &str, topics: &BTreeMap<String, Topic>) -> Option<Input> {
    let Topic { publishers, subscribers, .. } = &topics[name];
    // A base takes commands even while no planner runs.
    let endpoint = publishers.iter().chain(subscribers).next()?;
    let type_name = safety_evaluate::drafted_types().find(|known| *known == endpoint.type_name)?;
    // Subscribing to a compressed copy would start its encoder.
    let parent = name.rsplit_once('/').and_then(|(parent, _)| topics.get(parent));
    let is_copy =
        type_name.contains("Compressed") && parent.is_some_and(|p| !p.publishers.is_empty());
    let delivery = if endpoint.retained { Delivery::Retained } else { Delivery::All };
    (crate::work::is_built_in(type_name) && !is_copy).then(|| Input::new(name, type_name, delivery))
}
