//! What the `e2e` section must give, and which of its links cannot go together.

use std::collections::BTreeMap;

use safety_monitors::e2e::Carrier;
use safety_wire::{Bool, Command, Message};

use super::Problems;
use super::e2e::{End, LAST_STANDARD_ID, Role};
use super::schema::Sections;
use super::validate::{RATE, is_topic_name, source_name};
use crate::{PROFILE_TOPIC, absolute};

/// Far more than a robot has, and few enough to compare each with each.
const MOST_LINKS: usize = 256;
const LAST_EXTENDED_ID: u32 = (1 << 29) - 1;
/// Bytes in a protected `TwistStamped` with a long frame name.
const COMMAND_LENGTH: usize = 256;

const LINK_KEYS: [&str; 4] = ["profile", "data_id", "data_ids", "id_mode"];
const RECEIVER_KEYS: [&str; 5] = ["max_age", "max_delta", "window", "min_ok", "max_errors"];
const RELAY_KEYS: [&str; 4] = ["from", "to", "type", "can"];
const TIMING_KEYS: [&str; 2] = ["rate", "timeout"];

pub(super) fn validate(config: &Sections, problems: &mut Problems) {
    for name in problems.names_in("e2e") {
        let section = format!("e2e.{name}");
        if !problems.has(&section) && !["protect", "check"].contains(&&*name) {
            problems.add(&section, "missing: give its `data_id`, or take the key out");
        }
    }
    let ends: Vec<_> = config.ends().collect();
    if ends.len() > MOST_LINKS {
        return problems.add("e2e", format_args!("the limit is {MOST_LINKS} links"));
    }
    for end in &ends {
        keys(end, config, problems);
        values(end, problems);
    }
    if problems.is_empty() {
        topics(&ends, config, problems);
        pairs(&ends, problems);
        loops(ends, problems);
    }
}

fn section(end: &End) -> String {
    match end.role {
        Role::Protect => format!("e2e.protect.{}", end.name),
        Role::Check => format!("e2e.check.{}", end.name),
        _ => format!("e2e.{}", end.name),
    }
}

fn keys(end: &End, config: &Sections, problems: &mut Problems) {
    let (section, keys) = (section(end), end.keys);
    let allowed = match end.role {
        Role::Output => LINK_KEYS.to_vec(),
        Role::Command | Role::Estop => [&LINK_KEYS[..], &RECEIVER_KEYS].concat(),
        Role::Protect => [&LINK_KEYS[..], &RELAY_KEYS].concat(),
        Role::Check => [&LINK_KEYS[..], &RELAY_KEYS, &TIMING_KEYS, &RECEIVER_KEYS].concat(),
    };
    for key in problems.names_in(&section).iter().filter(|key| !allowed.contains(&key.as_str())) {
        let cause = format!("it has no meaning here; the keys are {}", allowed.join(", "));
        problems.add(&format!("{section}.{key}"), cause);
    }
    let (is_relay, is_can) = (matches!(end.role, Role::Protect | Role::Check), keys.can.is_some());
    let needs_type = is_relay && !is_can && (end.role == Role::Protect || keys.to.is_some());
    for (key, is_needed, what) in [
        ("data_id", keys.data_ids.is_none(), "a number of its own, or 16 `data_ids` for 2 and 22"),
        ("from", is_relay, "the topic to read"),
        ("to", end.role == Role::Protect, "the topic to publish"),
        ("type", needs_type, "the message type, or `can` for CAN frames"),
        ("profile", is_can, "the profile of the other end"),
        ("rate", end.role == Role::Check, "its messages a second"),
    ] {
        let path = format!("{section}.{key}");
        if is_needed && !problems.has(&path) {
            problems.add(&path, format_args!("missing: give {what}"));
        }
    }
    if end.role == Role::Estop && config.estop.rate.is_none() {
        problems.add(&section, "it needs `estop.rate`, or a lost press would go unnoticed");
    }
    if is_relay {
        source_name(&section, end.name, problems);
    }
    let (name, Sections { lidars, cameras, zones, .. }) = (end.name, config);
    let is_taken =
        lidars.contains_key(name) || cameras.contains_key(name) || zones.contains_key(name);
    if end.role == Role::Check && is_taken {
        problems.add(&section, "a sensor or a zone has this name too");
    }
}

fn values(end: &End, problems: &mut Problems) {
    let (section, keys) = (section(end), end.keys);
    let has_id = keys.data_id.is_some() || keys.data_ids.is_some();
    let Some(link) = has_id.then(|| problems.ok(&section, end.try_link())).flatten() else {
        return;
    };
    let (profile, window) = (link.profile(), f64::from(keys.window.unwrap_or(10)));
    let mut check = |key, value, range| problems.within(&format!("{section}.{key}"), value, range);
    check("rate", keys.rate, RATE);
    check("timeout", keys.timeout, keys.rate.map_or(0.0, f64::recip)..=60.0);
    check("max_age", keys.max_age, 0.001..=f64::INFINITY);
    check("max_delta", keys.max_delta.map(f64::from), 1.0..=profile.last_counter().into());
    check("window", Some(window), 1.0..=255.0);
    check("min_ok", keys.min_ok.map(f64::from), 1.0..=window);
    check("max_errors", keys.max_errors.map(f64::from), 0.0..=window - 1.0);

    let mut refuse = |key, cause: String| problems.add(&format!("{section}.{key}"), cause);
    let is_command = matches!(end.role, Role::Command | Role::Output);
    match end.carrier() {
        Carrier::Wrapped if is_command && profile.longest() < COMMAND_LENGTH => {
            refuse("profile", format!("a command does not fit in {profile}"));
        }
        Carrier::Wrapped => {}
        carrier @ Carrier::Can(address) => {
            let last = if address.extended { LAST_EXTENDED_ID } else { LAST_STANDARD_ID };
            if address.id > last {
                refuse("can.id", format!("it can be at most {last:#x}"));
            }
            let (needed, room) = (link.shortest(), address.capacity());
            if needed > room {
                refuse("can", format!("this takes {needed} bytes, and a frame holds {room}"));
            }
            if keys.type_name.is_some_and(|given| given != carrier.type_name()) {
                refuse("type", format!("these frames are {}", carrier.type_name()));
            }
        }
    }
}

/// Every topic is a ROS name with one type, and only the suite writes its own.
fn topics(ends: &[End], config: &Sections, problems: &mut Problems) {
    let (input, output) = (&config.command.input, &config.command.output);
    let own = [
        (Role::Command, "command.input", &*input.topic, Command::type_name(input.stamped)),
        (Role::Output, "command.output", &*output.topic, Command::type_name(output.stamped)),
        (Role::Estop, "estop", config.estop_topic(), Bool::TYPE),
    ];
    let mut types = BTreeMap::new();
    for (role, key, topic, type_name) in own {
        if ends.iter().all(|end| end.role != role) {
            types.insert(absolute(topic), (type_name, key.to_string()));
        }
    }
    let open = [config.estop_topic(), PROFILE_TOPIC].map(absolute);
    for end in ends {
        let key = section(end);
        for (topic, ours) in end.plain().into_iter().chain([(end.topic, end.carrier().type_name())])
        {
            let (theirs, other) = types.entry(absolute(topic)).or_insert((ours, key.clone()));
            if !is_topic_name(topic) {
                problems.add(&key, format_args!("{topic:?} is not a ROS topic name"));
            } else if *theirs != ours {
                problems.add(&key, format_args!("{topic} is {ours} here, and {theirs} in {other}"));
            }
        }
        let Some(to) = end.keys.to.as_deref().map(absolute) else { continue };
        if to == absolute(&output.topic) || (to.starts_with("/safety/") && !open.contains(&to)) {
            problems.add(&format!("{key}.to"), "only the suite itself may publish there");
        }
    }
}

/// No two links can be taken for each other.
fn pairs(ends: &[End], problems: &mut Problems) {
    let to = |end: &End| end.keys.to.as_deref().map(absolute);
    for (index, end) in ends.iter().enumerate() {
        let alike = ends[..index].iter().filter(|other| other.carrier() == end.carrier());
        for other in alike {
            let shares_topic = absolute(end.topic) == absolute(other.topic);
            let shared = match end.carrier() {
                _ if to(end).is_some() && to(end) == to(other) => "`to`",
                Carrier::Wrapped if !shares_topic && end.link() == other.link() => "data ID",
                _ => continue,
            };
            let cause = format!("it has the same {shared} as {}", section(other));
            problems.add(&section(end), cause);
            break;
        }
    }
}

/// No message comes back to where it has been.
fn loops(mut ends: Vec<End>, problems: &mut Problems) {
    let name = |topic: &Option<String>| topic.as_deref().map(absolute);
    loop {
        let fed: Vec<_> = ends.iter().filter_map(|end| name(&end.keys.to)).collect();
        let is_fed = |end: &End| name(&end.keys.from).is_some_and(|from| fed.contains(&from));
        if ends.extract_if(.., |end| !is_fed(end)).count() == 0 {
            break;
        }
    }
    if let Some(end) = ends.first() {
        problems.add(&section(end), "`from` and `to` lead in a circle");
    }
}
