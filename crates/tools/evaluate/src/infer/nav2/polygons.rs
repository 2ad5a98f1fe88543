//! A collision monitor's polygons as zones, and its approach polygon as the footprint.

use std::f64::consts::PI;

use super::parameters::Reader;
use super::{Converter, Source};
use crate::infer::draft::quoted;

/// A section's keys and values, as YAML.
pub(super) type Keys = Vec<(&'static str, String)>;

/// An outline's corners, or a circle's radius.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    Corners(Vec<[f64; 2]>),
    Radius(f64),
}

impl Shape {
    /// `corners` is the key that corners go under.
    pub fn key(&self, corners: &'static str) -> (&'static str, String) {
        match self {
            Self::Corners(all) => (corners, format!("{all:?}")),
            Self::Radius(radius) => ("radius", radius.to_string()),
        }
    }
}

impl Converter<'_> {
    pub(super) fn polygon(&mut self, name: &str, sources: &[Source]) {
        let key = |key: &str| format!("{name}.{key}");
        let reader = &mut self.reader;
        let shapes = match reader.text(&key("type")).as_deref() {
            Some("polygon") => Vec::from_iter(
                reader
                    .corners(&key("points"))
                    .map(|corners| (name.to_owned(), Shape::Corners(corners), None)),
            ),
            Some("circle") => Vec::from_iter(
                reader
                    .number(&key("radius"))
                    .map(|radius| (name.into(), Shape::Radius(radius), None)),
            ),
            Some("velocity_polygon") => by_velocity(reader, name),
            _ => return reader.fail(&key("type"), "give polygon, circle or velocity_polygon"),
        };
        let enabled = reader.flag(&key("enabled")).unwrap_or(true);
        let mut keys = Keys::new();
        match reader.text(&key("action_type")).as_deref() {
            Some("stop") => keys.push(("action", "stop".into())),
            Some("slowdown") => match reader.number(&key("slowdown_ratio")).unwrap_or(0.5) {
                0.0 => keys.push(("action", "stop".into())),
                ratio => keys.extend([("action", "slow".into()), ("ratio", ratio.to_string())]),
            },
            Some("limit") => {
                keys.push(("action", "limit".into()));
                for (theirs, ours) in
                    [("linear_limit", "max_speed"), ("angular_limit", "max_turn_rate")]
                {
                    keys.push((ours, reader.number(&key(theirs)).unwrap_or(0.5).to_string()));
                }
            }
            Some("approach") => {
                match shapes.into_iter().next() {
                    Some((_, shape, None)) if enabled && self.footprint.is_none() => {
                        self.footprint = Some((shape, format!("the approach polygon {name}")));
                    }
                    Some(_) => {
                        self.left_out.push(format!("{name}'s shape: there is one footprint"))
                    }
                    None => {}
                }
                return self
                    .assumptions
                    .push(format!("{name} (approach) is replaced by the envelope"));
            }
            Some("none") => return self.leave_out(name, "it takes no action"),
            _ => {
                return reader
                    .fail(&key("action_type"), "give stop, slowdown, limit, approach or none");
            }
        }
        let least = reader.count(&key("min_points")).unwrap_or(4);
        let least = reader.count(&key("max_points")).map_or(least, |most| most.saturating_add(1));
        keys.push(("min_points", least.max(1).to_string()));
        if !enabled {
            keys.push(("enabled", "false".into()));
        }
        if let Some(names) = reader.names(&key("sources_names")) {
            let kept = sources.iter().filter(|source| names.contains(&source.theirs));
            let kept: Vec<_> = kept.map(|source| quoted(&source.ours)).collect();
            if kept.is_empty() {
                return self.leave_out(name, "none of its sources is carried over");
            }
            keys.push(("lidars", format!("[{}]", kept.join(", "))));
        }
        match shapes.len() {
            0 => return self.leave_out(name, "it has no fixed shape; a profile can switch zones"),
            1 => {}
            _ => self.assumptions.push(format!(
                "each part of {name} is a zone; where their ranges overlap all hold, and not only \
                 the first, so narrow the `when` of a catch-all"
            )),
        }
        for (name, shape, when) in shapes {
            let all = [shape.key("polygon")].into_iter().chain(keys.clone());
            let zone = (self.name(&name), all.chain(when.map(|when| ("when", when))).collect());
            self.zones.push(zone);
        }
    }
}

/// Each part's name, shape and range of commands.
fn by_velocity(reader: &mut Reader<'_>, name: &str) -> Vec<(String, Shape, Option<String>)> {
    let holonomic = reader.flag(&format!("{name}.holonomic")).unwrap_or(false);
    let parts = reader.names(&format!("{name}.velocity_polygons")).unwrap_or_default();
    let part = |part: &String| {
        let key = |key: &str| format!("{name}.{part}.{key}");
        let needed = ["points", "linear_min", "linear_max", "theta_min", "theta_max"];
        if let Some(missing) = needed.into_iter().find(|name| !reader.node.has(&key(name))) {
            reader.fail(&key(missing), "missing");
        }
        let corners = reader.corners(&key("points"))?;
        let mut number = |name| reader.number(&key(name));
        let speed = [number("linear_min")?, number("linear_max")?];
        let mut when =
            format!("speed: {speed:?}, turn: {:?}", [number("theta_min")?, number("theta_max")?]);
        if holonomic {
            let from = number("direction_start_angle").unwrap_or(-PI);
            when +=
                &format!(", direction: {:?}", [from, number("direction_end_angle").unwrap_or(PI)]);
        }
        Some((format!("{name}_{part}"), Shape::Corners(corners), Some(format!("{{{when}}}"))))
    };
    parts.iter().filter_map(part).collect()
}
