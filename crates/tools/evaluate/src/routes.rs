//! Joins a bag's topics to the suite's inputs. Of what the recorded suite published, only its resets
//! are fed back in.

use safety_bag::{Bag, Topic};
use safety_base::{Rejected, Stamp, Twist};
use safety_suite::{Input, PROFILE_TOPIC, RESET_TOPIC, Runner, absolute};
use safety_wire::{Command, Header, Message, Odometry, Outline, Transforms};

use crate::plan::Plan;
use crate::topics::last_part;
use crate::{CommandSource, Origin, Outcome};

/// A measured velocity below this, in m/s or rad/s, is the noise of a robot at rest.
pub(crate) const AT_REST: f64 = 0.02;

/// Gives the suite a message on one of its topics.
type Deliver<'a> = &'a mut dyn FnMut(&str, &[u8]) -> Result<(), Rejected>;

/// Where each of a bag's topics goes.
pub(crate) struct Routes {
    /// The suite's topic for each of the bag's.
    direct: Vec<Option<String>>,
    /// The topic that is turned into the command, if the suite cannot take it as it is.
    converted: Option<(usize, Form)>,
    /// The command's topic, and whether it is stamped.
    input: (String, bool),
    /// The recorded commands to the base, and whether they are stamped.
    obeyed: Option<(usize, bool)>,
    /// Where the suite listens for those, and whether for stamped ones.
    output: (String, bool),
    /// Where the recorded suite said that it had granted a reset.
    pub reset: Option<usize>,
    buffer: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Form {
    Command { stamped: bool },
    Odometry,
}

/// Finds configured topics in a bag.
struct Finder<'a> {
    topics: &'a [Topic],
    namespace: &'a str,
}

/// The plan without the protected topics and the footprint's topic that the bag lacks.
pub(crate) fn with_recorded_topics(plan: Plan, bag: &Bag, warnings: &mut Vec<String>) -> Plan {
    let finder = Finder { topics: bag.topics(), namespace: &plan.namespace };
    let mut recorded = Vec::new();
    for (topic, type_name) in plan.config.protected_topics() {
        match finder.find(topic, type_name) {
            Ok(_) => recorded.push(topic),
            Err(why) => warnings.push(format!("e2e: {why}, so its protection is not checked")),
        }
    }
    let mut config = plan.config.clone().with_protected_topics(&recorded);
    if let Some(given) = &plan.config.robot.footprint_topic
        && let Err(why) = finder.find(&given.topic, Outline::type_name(given.stamped))
    {
        warnings.push(format!("robot.footprint_topic: {why}, so the robot keeps its shape"));
        config = config.without_footprint_topic();
    }
    Plan { config, ..plan }
}

impl Routes {
    /// Notes in `outcome` the command and what is missing. It fails if every sensor is missing.
    pub fn new(
        bag: &Bag,
        plan: &Plan,
        runner: &Runner,
        outcome: &mut Outcome,
    ) -> Result<Self, String> {
        let (config, input) = (&plan.config, &plan.config.command.input);
        let finder = Finder { topics: bag.topics(), namespace: &plan.namespace };
        let mut routes = Self {
            direct: vec![None; bag.topics().len()],
            converted: None,
            input: (absolute(&input.topic), input.stamped),
            obeyed: None,
            output: (absolute(&config.command.output.topic), config.command.output.stamped),
            reset: finder
                .named(RESET_TOPIC)
                .find(|(_, it)| it.messages > 0)
                .map(|(index, _)| index),
            buffer: Vec::new(),
        };
        let mut join = |topic: &str| {
            let Some(type_name) = runner.expects(&absolute(topic)) else { return Ok(()) };
            routes.direct[finder.find(topic, type_name)?] = Some(absolute(topic));
            Ok::<_, String>(())
        };

        let lidars = config.lidars.iter().map(|(name, lidar)| (&**name, &lidar.topic));
        let odometry = config.odometry.iter().map(|odometry| ("odometry", &odometry.topic));
        let eyes = config.cameras.iter().flat_map(|(name, camera)| {
            [&camera.left].into_iter().chain(&camera.right).map(|topic| (&**name, topic))
        });
        let sensors: Vec<_> = lidars.chain(odometry).chain(eyes).collect();
        let missing: Vec<_> = (sensors.iter())
            .filter_map(|(source, topic)| Some((source, join(topic).err()?)))
            .collect();
        let all_missing = missing.len() == sensors.len();
        outcome.warnings.extend(missing.iter().map(|(source, why)| match all_missing {
            true => format!("{source}: {why}"),
            false => format!(
                "{source}: {why}, so the suite never starts; to evaluate the rest, take \
                 {source} out of the configuration"
            ),
        }));
        if all_missing {
            outcome.warnings.extend(bag.topics().iter().filter_map(crate::topics::conversion));
            return Err("the bag has none of the configured sensors".into());
        }
        for topic in config.cameras.values().filter_map(|camera| camera.info_topics()).flatten() {
            // Many cameras have no calibration.
            let _ = join(&topic);
        }
        let rescue = config.rescue.iter().flat_map(|rescue| [&*rescue.topic, &rescue.enable]);
        config.robot.footprint_topic.iter().try_for_each(|footprint| join(&footprint.topic))?;
        for topic in rescue.chain([config.estop_topic(), PROFILE_TOPIC]) {
            // These are rightly silent on most runs.
            let has_messages = finder.named(topic).any(|(_, topic)| topic.messages > 0);
            outcome.warnings.extend(join(topic).err().filter(|_| has_messages));
        }
        config.protected_topics().try_for_each(|(topic, _)| join(topic))?;
        for (route, topic) in routes.direct.iter_mut().zip(bag.topics()) {
            // A robot in a namespace often has its transforms there too.
            let name = absolute(last_part(&topic.name));
            if topic.type_name == Transforms::TYPE
                && runner.expects(&name) == Some(Transforms::TYPE)
            {
                *route = Some(name);
            }
        }
        if runner.expects(&routes.input.0).is_some() {
            outcome.command = routes.choose_command(plan, &finder, outcome);
        } else if config.odometry.is_none() || config.lidars.is_empty() {
            let why = "obstacles are not evaluated: that takes both a lidar and odometry";
            outcome.warnings.push(why.into());
        }
        if config.odometry.is_some() && config.e2e.output.is_none() {
            let found = finder.obeyed(plan, outcome.configuration);
            let off = "braking, runaways, pushes and the direction of travel are not checked";
            routes.obeyed =
                found.map_err(|why| outcome.warnings.push(format!("{off}: {why}"))).ok();
        }
        routes.join_signals(plan, &finder, runner, outcome);
        Ok(routes)
    }

    /// Adds the topics that only formulas and programs read.
    fn join_signals(
        &mut self,
        plan: &Plan,
        finder: &Finder,
        runner: &Runner,
        outcome: &mut Outcome,
    ) {
        for Input { topic, type_name, .. } in plan.config.signal_topics() {
            let name = absolute(topic);
            let is_sent = (name == self.input.0 && outcome.command.is_some())
                || (name == self.output.0 && self.obeyed.is_some());
            if !is_sent && runner.expects(&name).is_some() {
                match finder.find(topic, type_name) {
                    Ok(index) => self.direct[index] = Some(name),
                    Err(why) => outcome.warnings.push(format!("{why}, so its signals are silent")),
                }
            }
        }
    }

    pub fn uses(&self, topic: usize) -> bool {
        self.direct[topic].is_some()
            || self.reset == Some(topic)
            || self.converted.is_some_and(|(index, _)| index == topic)
            || self.obeyed.is_some_and(|(index, _)| index == topic)
    }

    /// The suite's topic that one of the bag's is given on unchanged.
    pub fn direct(&self, topic: usize) -> Option<&str> {
        self.direct[topic].as_deref()
    }

    pub fn deliver(
        &mut self,
        topic: usize,
        bytes: &[u8],
        deliver: Deliver<'_>,
    ) -> Result<(), Rejected> {
        let mut direct = self.direct(topic).map_or(Ok(()), |name| deliver(name, bytes));
        if let Some((_, stamped)) = self.obeyed.filter(|&(index, _)| index == topic) {
            let command = Command::decode(bytes, stamped).map_err(Rejected::from);
            direct = command.and_then(|c| send(&self.output, c.twist, &mut self.buffer, deliver));
        }
        let Some((_, form)) = self.converted.filter(|&(index, _)| index == topic) else {
            return direct;
        };
        let (input, _) = &self.input;
        let twist = match form {
            Form::Odometry => {
                let twist = Odometry::decode(bytes)?.twist;
                if twist.pace(1.0) < AT_REST { Twist::ZERO } else { twist }
            }
            Form::Command { stamped } => {
                let command = Command::decode(bytes, stamped);
                // The suite must hear of a bad command too, since that stops the robot.
                command.inspect_err(|_| _ = deliver(input, bytes))?.twist
            }
        };
        direct.and(send(&self.input, twist, &mut self.buffer, deliver))
    }

    /// The recorded input, else the recorded output, else the measured velocity.
    fn choose_command(
        &mut self,
        plan: &Plan,
        finder: &Finder,
        outcome: &mut Outcome,
    ) -> Option<CommandSource> {
        let (input, output) = (&plan.config.command.input, &plan.config.command.output);
        // Nothing says that an inferred command's stamps are on the recorder's clock.
        let trusts_stamps = outcome.configuration != Some(Origin::Inferred);
        let name = |index: usize| finder.topics[index].name.clone();
        if plan.config.e2e.command.is_some() {
            return Some(CommandSource::Input(finder.resolve(&input.topic)));
        }
        for (topic, configured, is_input) in
            [(&input.topic, input.stamped, true), (&output.topic, output.stamped, false)]
        {
            let find = |stamped| finder.find(topic, Command::type_name(stamped));
            let (index, stamped) = match (find(configured), find(!configured)) {
                (Ok(index), _) => (index, configured),
                (Err(why), Ok(index)) => {
                    let effect = "a robot would not hear it, but it is converted here";
                    outcome.warnings.push(format!("command: {why}; {effect}"));
                    (index, !configured)
                }
                (Err(why), Err(_)) => {
                    outcome.warnings.extend(trusts_stamps.then(|| format!("command: {why}")));
                    continue;
                }
            };
            if is_input && stamped == configured && trusts_stamps {
                self.direct[index] = Some(self.input.0.clone());
            } else {
                self.converted = Some((index, Form::Command { stamped }));
            }
            let source = if is_input { CommandSource::Input } else { CommandSource::Output };
            return Some(source(name(index)));
        }
        let index = finder.find(&plan.config.odometry.as_ref()?.topic, Odometry::TYPE).ok()?;
        self.converted = Some((index, Form::Odometry));
        Some(CommandSource::Odometry(name(index)))
    }
}

fn send(
    (topic, stamped): &(String, bool),
    twist: Twist,
    buffer: &mut Vec<u8>,
    deliver: Deliver<'_>,
) -> Result<(), Rejected> {
    // A stamp of zero dates a command by its arrival.
    let header = stamped.then_some(Header { stamp: Stamp(0), frame: "" });
    deliver(topic, Command { header, twist }.encode(buffer))
}

impl Finder<'_> {
    /// The recorded output and whether it is stamped, or why the robot cannot be held to it.
    fn obeyed(&self, plan: &Plan, origin: Option<Origin>) -> Result<(usize, bool), String> {
        if origin == Some(Origin::Inferred) {
            return Err("the robot's facts are only assumed".into());
        }
        let output = &plan.config.command.output;
        let find = |stamped| Ok((self.find(&output.topic, Command::type_name(stamped))?, stamped));
        find(output.stamped).or_else(|why: String| find(!output.stamped).map_err(|_| why))
    }

    fn resolve(&self, topic: &str) -> String {
        if topic.starts_with('/') { topic.into() } else { format!("{}/{topic}", self.namespace) }
    }

    fn named(&self, topic: &str) -> impl Iterator<Item = (usize, &Topic)> {
        let name = self.resolve(topic);
        self.topics.iter().enumerate().filter(move |(_, topic)| absolute(&topic.name) == name)
    }

    /// The index of a topic that has messages of this type, or why there is none.
    fn find(&self, topic: &str, type_name: &str) -> Result<usize, String> {
        let name = self.resolve(topic);
        let rank = |(_, t): &(usize, &Topic)| (t.messages > 0, t.type_name == type_name);
        match self.named(topic).max_by_key(rank) {
            None => Err(format!("{name} is not in the bag")),
            Some((_, Topic { messages: 0, .. })) => Err(format!("{name} has no messages")),
            Some((index, found)) if found.type_name == type_name => Ok(index),
            Some((_, found)) => Err(format!("{name} is {}, not {type_name}", found.type_name)),
        }
    }
}
