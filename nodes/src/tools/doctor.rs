//! `ros2 run safety doctor`: finds the suite, and surveys the graph for the diagnosis.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use r2r::rcl_interfaces::msg::{ParameterType, ParameterValue};
use safety_onboard::doctor::{self, Finding, Survey};
use safety_suite::{CONFIG_TOPIC, Config, Delivery, Input, STATE_TOPIC};
use safety_wire::{Message, Text};

use super::visitor::Visitor;
use crate::clocks::Clocks;
use crate::settings::{BadInput, Settings};

pub const NAME: &str = "doctor";
/// Seconds to wait for the running suite's configuration.
const PATIENCE: f64 = 5.0;

/// Say why the robot will not move
///
/// Exit status: 0 no fault, 1 a fault, 2 bad input.
#[derive(clap::Parser)]
#[command(name = NAME, bin_name = "ros2 run safety doctor")]
struct Args {
    /// The configuration; by default the running suite's, or else $SAFETY_CONFIG
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The suite's namespace, if several run
    #[arg(short, long)]
    namespace: Option<String>,
    /// How long to listen
    #[arg(long, default_value = "3", value_parser = super::seconds)]
    seconds: f64,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn run() -> Result<ExitCode> {
    let args: Args = super::arguments();
    let mut visitor = Visitor::join(NAME)?;
    let own = Settings::read(&visitor.ros)?;
    let mut survey = Survey { topics: visitor.topics()?, ..Survey::default() };
    survey.namespace = namespace(&args, &own, &survey)?;

    let runs = survey.topics.contains_key(&survey.resolve(STATE_TOPIC));
    let suite = runs.then(|| visitor.parameters(&survey.resolve("decision"), |_| true));
    let suite = suite.unwrap_or_default();
    let flag = |name: &str, own| suite.get(name).map_or(own, |value| value.bool_value);
    survey.shadow = flag("shadow", own.shadow);
    survey.use_sim_time = flag("use_sim_time", own.use_sim_time);
    let mut clocks = Clocks::new(&mut visitor.ros, survey.use_sim_time)?;
    let config = match (&args.config, suite.get("config")) {
        (Some(path), _) => Config::load(path),
        (None, Some(path)) => {
            let text = running_config(&mut visitor, &mut clocks, &survey)?;
            Config::parse(&text, Path::new(&path.string_value))
        }
        (None, None) if !own.config.is_empty() => Config::load(Path::new(&own.config)),
        (None, None) => bail!(BadInput(
            "no suite answers in this ROS_DOMAIN_ID: launch it, or give its configuration with -c"
                .into()
        )),
    };
    let config = config.map_err(|error| BadInput(error.to_string()))?;

    let mut inputs = doctor::topics(&config);
    inputs.iter_mut().for_each(|input| input.topic = survey.resolve(&input.topic));
    let heard = visitor.listen(&inputs, &mut clocks, args.seconds, usize::MAX)?;
    (survey.topics, survey.seconds) = (visitor.topics()?, args.seconds);
    for (input, messages) in inputs.into_iter().zip(heard) {
        survey.topics.entry(input.topic).or_default().messages.extend(messages);
    }
    let bases = survey.listeners(&config.command.output.topic).map(|base| base.node.clone());
    for node in bases.collect::<BTreeSet<_>>() {
        let values = visitor.parameters(&node, doctor::is_base_parameter).into_iter();
        let numbers = values.filter_map(|(name, value)| Some((name, number(&value)?)));
        survey.parameters.insert(node, numbers.collect());
    }
    print(&doctor::diagnose(&config, &survey), args.json)
}

/// The one that was asked for, else that of the only suite, else the tool's own.
fn namespace(args: &Args, own: &Settings, survey: &Survey) -> Result<String> {
    let suites = survey.topics.iter().filter(|(_, topic)| !topic.publishers.is_empty());
    let suites: Vec<_> = suites.filter_map(|(name, _)| name.strip_suffix(STATE_TOPIC)).collect();
    let chosen = match (&args.namespace, &suites[..]) {
        (Some(given), _) => given,
        (None, [only]) if own.namespace == "/" => *only,
        (None, [_, _, ..]) if own.namespace == "/" => {
            bail!(BadInput(format!("choose a suite with --namespace: {}", suites.join(", "))))
        }
        (None, _) => &own.namespace,
    };
    Ok(format!("/{}", chosen.trim_matches('/')).trim_end_matches('/').into())
}

/// The file may have been edited since the launch, or be on another machine.
fn running_config(visitor: &mut Visitor, clocks: &mut Clocks, survey: &Survey) -> Result<String> {
    let input = Input::new(&survey.resolve(CONFIG_TOPIC), Text::TYPE, Delivery::Retained);
    let heard = visitor.listen(&[input], clocks, PATIENCE, 1)?.concat();
    let silent = || BadInput("the suite does not send its configuration: give it with -c".into());
    Ok(Text::decode(&heard.last().with_context(silent)?.bytes)?.0.into())
}

fn number(value: &ParameterValue) -> Option<f64> {
    let forms = [
        (ParameterType::PARAMETER_BOOL as u8, u8::from(value.bool_value).into()),
        (ParameterType::PARAMETER_INTEGER as u8, value.integer_value as f64),
        (ParameterType::PARAMETER_DOUBLE as u8, value.double_value),
    ];
    forms.into_iter().find_map(|(kind, number)| (kind == value.type_).then_some(number))
}

fn print(findings: &[Finding], json: bool) -> Result<ExitCode> {
    let healthy = findings.iter().all(|finding| !finding.fault);
    if json {
        println!("{:#}", serde_json::json!({"healthy": healthy, "findings": findings}));
    } else {
        for finding in findings {
            // Frame names and causes come from other people's messages.
            let text = finding.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
            println!("{text}");
        }
        if healthy {
            println!("No fault: nothing here keeps the robot from moving.");
        }
    }
    Ok(ExitCode::from(u8::from(!healthy)))
}
