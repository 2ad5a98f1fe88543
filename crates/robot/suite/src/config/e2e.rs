//! The `e2e` section's keys and their defaults. docs/e2e.md describes it.

use std::collections::BTreeMap;

use safety_e2e::{Bounds, DataId, IdMode, Invalid, Layout, Link, Profile};
use safety_monitors::e2e::{Carrier, InletSettings};
use safety_wire::CanAddress;
use serde::{Deserialize, Deserializer, de};

use super::Config;
use super::schema::{Sections, blank_is_default, default_timeout};

/// The largest identifier of 11 bits.
pub(super) const LAST_STANDARD_ID: u32 = 0x7FF;

/// An alias, since serde would try to borrow a `&str` from the text.
pub(super) type TypeName = &'static str;

/// Which topics are protected.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct E2e {
    /// The command input.
    pub command: Option<Protection>,
    /// The emergency stop.
    pub estop: Option<Protection>,
    /// The output to the base.
    pub output: Option<Protection>,
    /// What `e2e_protect` sends, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub protect: BTreeMap<String, Protection>,
    /// What `e2e_checker` receives, by name.
    #[serde(default, deserialize_with = "blank_is_default")]
    pub check: BTreeMap<String, Protection>,
}

/// One end of a link. Its role decides which keys it may have.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Protection {
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    #[serde(rename = "type", default, deserialize_with = "type_name")]
    pub(super) type_name: Option<TypeName>,
    pub(super) can: Option<Can>,
    pub(super) profile: Option<u32>,
    pub(super) data_id: Option<u32>,
    pub(super) data_ids: Option<[u8; 16]>,
    pub(super) id_mode: Option<String>,
    pub(super) rate: Option<f64>,
    pub(super) timeout: Option<f64>,
    pub(super) max_age: Option<f64>,
    pub(super) max_delta: Option<u32>,
    pub(super) window: Option<u8>,
    pub(super) min_ok: Option<u8>,
    pub(super) max_errors: Option<u8>,
}

/// Which frames of a bus, and where in their data the header is.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Can {
    pub id: u32,
    pub extended: Option<bool>,
    #[serde(default)]
    pub fd: bool,
    pub length: Option<usize>,
    #[serde(default)]
    pub offset: usize,
    pub counter_bit: Option<usize>,
    pub nibble_bit: Option<usize>,
}

/// What an end is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Command,
    Estop,
    Output,
    Protect,
    Check,
}

/// One end of a link, with what the other sections say of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End<'a> {
    pub role: Role,
    /// The source that it is reported under.
    pub name: &'a str,
    /// Where its protected messages travel.
    pub topic: &'a str,
    pub keys: &'a Protection,
}

/// The wiring's type names live as long as the program, and a file is read once.
pub(super) fn type_name<'de, D: Deserializer<'de>>(value: D) -> Result<Option<TypeName>, D::Error> {
    let Some(name) = Option::<String>::deserialize(value)? else { return Ok(None) };
    let is_word = |word: &str| super::is_topic_name(word);
    match name.split('/').collect::<Vec<_>>()[..] {
        [package, "msg", kind] | [package, kind] if is_word(package) && is_word(kind) => {
            Ok(Some(format!("{package}/msg/{kind}").leak()))
        }
        _ => Err(de::Error::custom("a type is written like sensor_msgs/msg/JointState")),
    }
}

impl Sections {
    /// Every protected end.
    pub(crate) fn ends(&self) -> impl Iterator<Item = End<'_>> {
        let E2e { command, estop, output, protect, check } = &self.e2e;
        let own = [
            (Role::Command, "command", &*self.command.input.topic, command),
            (Role::Estop, "estop", self.estop_topic(), estop),
            (Role::Output, "output", &*self.command.output.topic, output),
        ];
        let own = own.into_iter().filter_map(|(role, name, topic, keys)| {
            Some(End { role, name, topic, keys: keys.as_ref()? })
        });
        let named = [(Role::Protect, protect), (Role::Check, check)];
        own.chain(named.into_iter().flat_map(|(role, entries)| {
            entries.iter().map(move |(name, keys)| {
                let topic = if role == Role::Protect { &keys.to } else { &keys.from };
                End { role, name, topic: topic.as_deref().unwrap_or_default(), keys }
            })
        }))
    }

    /// The protected topics that the suite reads, each with its type.
    pub fn protected_topics(&self) -> impl Iterator<Item = (&str, &'static str)> {
        let read = self.ends().filter(|end| end.role != Role::Protect);
        read.map(|end| (end.topic, end.carrier().type_name()))
    }
}

impl Config {
    /// The same for a bag or a simulator, which has only these of the `protected_topics`. The
    /// others are plain or absent, and count as healthy. `e2e_protect` gets nothing to do.
    pub fn with_protected_topics(mut self, topics: &[&str]) -> Self {
        let has = |topic| topics.contains(&topic);
        let lacking = self.ends().filter(|end| end.role == Role::Protect || !has(end.topic));
        let lacking: Vec<_> = lacking.map(|end| (end.role, end.name.to_string())).collect();
        let e2e = &mut self.sections.e2e;
        for (role, name) in lacking {
            match role {
                Role::Command => e2e.command = None,
                Role::Estop => e2e.estop = None,
                Role::Output => e2e.output = None,
                Role::Protect => drop(e2e.protect.remove(&name)),
                Role::Check => {
                    e2e.check.remove(&name);
                    for reactions in &mut self.reactions {
                        reactions.combinations.retain_mut(|it| {
                            let healthy = it.members.extract_if(.., |m| m.source == name).count();
                            healthy == 0 || !(it.all || it.members.is_empty())
                        });
                    }
                }
            }
        }
        self
    }
}

impl End<'_> {
    pub fn try_link(&self) -> Result<Link, Invalid> {
        let Protection { profile, data_id, data_ids, id_mode, can, .. } = self.keys;
        let Can { offset, counter_bit, nibble_bit, length, .. } = can.unwrap_or_default();
        let data_id = match (*data_id, *data_ids) {
            (Some(id), None) => DataId::Number(id),
            (None, Some(ids)) => DataId::List(ids),
            _ => return Err(Invalid::IdKind),
        };
        Link::new(Layout {
            profile: profile.map_or(Ok(Profile::P7), Profile::try_from)?,
            data_id,
            id_mode: id_mode.as_deref().map_or(Ok(IdMode::Both), str::parse)?,
            offset,
            counter_bit,
            nibble_bit,
            lengths: length.map(|length| (length, length)),
        })
    }

    pub fn link(&self) -> Link {
        self.try_link().expect("a configuration's links have been checked")
    }

    pub fn carrier(&self) -> Carrier {
        self.keys.can.map_or(Carrier::Wrapped, |Can { id, extended, fd, .. }| {
            Carrier::Can(CanAddress { id, extended: extended.unwrap_or(id > LAST_STANDARD_ID), fd })
        })
    }

    /// The topic and type of its messages without their protection, if they have a topic.
    pub fn plain(&self) -> Option<(&str, &'static str)> {
        let topic = if self.role == Role::Protect { &self.keys.from } else { &self.keys.to };
        let frames = self.keys.can.map(|_| self.carrier().type_name());
        topic.as_deref().zip(frames.or(self.keys.type_name))
    }

    /// The longest silence of one that receives.
    pub fn timeout(&self, config: &Sections) -> f64 {
        match self.role {
            Role::Command => config.command.input.timeout,
            Role::Estop => config.estop.rate.map_or(0.0, default_timeout),
            _ => self.keys.timeout.or(self.keys.rate.map(default_timeout)).unwrap_or(0.0),
        }
    }

    pub fn inlet(&self, config: &Sections) -> InletSettings {
        let (keys, timeout) = (self.keys, self.timeout(config));
        let window = keys.window.unwrap_or(10);
        InletSettings {
            source: self.name.into(),
            topic: self.topic.into(),
            link: self.link(),
            carrier: self.carrier(),
            // Two lost messages, as for a sensor.
            max_delta: keys.max_delta.unwrap_or(3),
            window,
            // One stray message costs two errors, since the counter follows it and then comes back.
            bounds: Bounds {
                min_ok: keys.min_ok.unwrap_or(1),
                max_errors: keys.max_errors.unwrap_or(2.min(window - 1)),
            },
            max_age: keys.max_age.unwrap_or(timeout),
            timeout,
            // A command may be silent, and `decision` itself listens for the emergency stop.
            periodic: self.role == Role::Check,
        }
    }
}
