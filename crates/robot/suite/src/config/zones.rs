//! Checks each zone, and turns it into what the envelope takes.

use safety_envelope::Polygon;

use super::schema::Sections;
use super::space::{Zone, ZoneAction};
use super::validate::source_name;
use super::{Problems, suggest};

/// Each zone is tried against every return, so their number bounds the work.
const MOST_ZONES: usize = 64;

/// All zones, enabled or not, in the order of their names.
pub(super) fn resolve(config: &Sections, problems: &mut Problems) -> Vec<safety_envelope::Zone> {
    if config.zones.len() > MOST_ZONES {
        problems.add("zones", format_args!("there are more than the limit of {MOST_ZONES}"));
    }
    for (name, profile) in &config.profiles {
        known(
            &format!("profiles.{name}.zones"),
            profile.zones.as_deref(),
            config.zones.keys(),
            problems,
        );
    }
    let zones = config.zones.iter().enumerate();
    zones.filter_map(|(index, (name, zone))| one(config, index, name, zone, problems)).collect()
}

fn one(
    config: &Sections,
    index: usize,
    name: &str,
    zone: &Zone,
    problems: &mut Problems,
) -> Option<safety_envelope::Zone> {
    let section = format!("zones.{name}");
    let key = |key: &str| format!("{section}.{key}");
    source_name(&section, name, problems);
    if config.lidars.contains_key(name) || config.cameras.contains_key(name) {
        problems.add(&section, "a sensor has this name too");
    }
    known(&key("lidars"), zone.lidars.as_deref(), config.lidars.keys(), problems);
    problems.within(&key("ratio"), zone.ratio, 0.01..=1.0);
    problems.within(&key("max_speed"), zone.max_speed, 0.01..=50.0);
    problems.within(&key("max_turn_rate"), zone.max_turn_rate, 0.01..=20.0);
    problems.within(&key("min_points"), zone.min_points.map(f64::from), 1.0..=1e6);
    problems.within(&key("hold"), zone.hold, 0.0..=60.0);
    let limits = zone.max_speed.or(zone.max_turn_rate).is_some();
    if (zone.ratio.is_some(), limits)
        != (zone.action == ZoneAction::Slow, zone.action == ZoneAction::Limit)
    {
        let needs = "`slow` takes `ratio`, `limit` takes `max_speed` or `max_turn_rate`, and `stop` takes neither";
        problems.add(&key("action"), needs);
    }
    for angle in zone.when.direction.into_iter().flatten() {
        problems.within(&key("when.direction"), Some(angle), -6.3..=6.3);
    }
    let mut range = |name: &str, ends: Option<[f64; 2]>| {
        let [least, most] = ends.unwrap_or([f64::MIN, f64::MAX]);
        if !(least..=most).contains(&least) {
            problems.add(&key(name), "give the least and then the most");
        }
        least..=most
    };
    let (speed, turn) = (range("when.speed", zone.when.speed), range("when.turn", zone.when.turn));
    let counts = |lidar: &String| zone.lidars.as_ref().is_none_or(|names| names.contains(lidar));
    Some(safety_envelope::Zone {
        name: name.into(),
        index,
        shape: shape(&section, "polygon", zone.polygon.as_deref(), zone.radius, problems)?,
        ratio: zone.ratio.unwrap_or(if zone.action == ZoneAction::Stop { 0.0 } else { 1.0 }),
        max_speed: zone.max_speed.unwrap_or(f64::INFINITY),
        max_turn_rate: zone.max_turn_rate.unwrap_or(f64::INFINITY),
        min_points: zone.min_points.unwrap_or(1) as usize,
        lidars: config.lidars.keys().map(counts).collect(),
        when: safety_envelope::When { speed, turn, direction: zone.when.direction },
        hold: zone.hold.unwrap_or(0.5),
    })
}

/// The polygon that a section gives by its corners under `key`, or by a `radius`.
pub(super) fn shape(
    section: &str,
    key: &str,
    corners: Option<&[[f64; 2]]>,
    radius: Option<f64>,
    problems: &mut Problems,
) -> Option<Polygon> {
    let (key, polygon) = match (corners, radius) {
        (Some(corners), None) => (key, Polygon::new(corners).map_err(|error| error.to_string())),
        (None, Some(radius @ 0.01..=99.0)) => (
            "radius",
            Polygon::new(&Polygon::around_circle(radius)).map_err(|error| error.to_string()),
        ),
        (None, Some(radius)) => ("radius", Err(format!("{radius} is not between 0.01 and 99 m"))),
        _ => (key, Err(format!("give either `{key}` or `radius`"))),
    };
    problems.ok(&format!("{section}.{key}"), polygon)
}

fn known<'a>(
    key: &str,
    names: Option<&[String]>,
    all: impl Iterator<Item = &'a String> + Clone,
    problems: &mut Problems,
) {
    for name in
        names.unwrap_or_default().iter().filter(|&name| all.clone().all(|known| known != name))
    {
        let nearest = suggest(name, all.clone().map(String::as_str));
        problems.add(key, format_args!("there is no {name:?}; {nearest}"));
    }
}
