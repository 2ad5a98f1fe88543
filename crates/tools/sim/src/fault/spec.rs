//! A fault as it is typed on a command line, and the sensors that it then falls on.

use std::str::FromStr;

use safety_suite::absolute;

use super::{Channel, Device, Fault, FaultKind};

/// Seconds for which a fault lasts unless its end is given.
const USUAL_LENGTH: f64 = 3.0;

/// `KIND[:SOURCE][@FROM[..[UNTIL]]][,amount=X][,bearing=X]`.
#[derive(Clone, Debug)]
pub struct Injection {
    text: String,
    /// With no source for every sensor that suits, and NaN for a time that is left out.
    fault: Fault,
}

/// Reads seconds, `M:SS` or `H:MM:SS`, with or without a final `s`.
pub fn seconds(text: &str) -> Result<f64, String> {
    let parts: Vec<&str> = text.trim().trim_end_matches('s').trim_end().split(':').collect();
    let add = |total: f64, (index, part): (usize, &&str)| {
        let most = if index == 0 { 1e12 } else { 60.0 };
        Some(60.0 * total + part.parse::<f64>().ok().filter(|value| (0.0..most).contains(value))?)
    };
    let total = parts.iter().enumerate().try_fold(0.0, add).filter(|_| parts.len() <= 3);
    total.ok_or_else(|| format!("{text:?} is no time; give seconds, such as 72.5, or 1:12.5"))
}

impl FromStr for Injection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split(',').map(str::trim);
        let head = parts.next().unwrap_or_default();
        let (what, when) = head.split_once('@').map_or((head, None), |(a, b)| (a, Some(b)));
        let (kind, source) = what.split_once(':').unwrap_or((what, ""));
        let (from, until) =
            match when.map(|when| when.split_once("..").or(when.split_once('-')).ok_or(when)) {
                None => (f64::NAN, f64::NAN),
                Some(Err(from)) => (seconds(from)?, f64::NAN),
                Some(Ok((from, ""))) => (seconds(from)?, f64::INFINITY),
                Some(Ok((from, until))) => (seconds(from)?, seconds(until)?),
            };
        if until <= from {
            return Err("it must end after it starts".into());
        }
        let (source, kind) = (source.trim().into(), kind.trim().to_owned().try_into()?);
        let mut fault =
            Fault { source, kind, from, until, amount: None, bearing: None, speed: None };
        for setting in parts {
            match setting.split_once('=').map(|(key, value)| (key.trim(), value.trim().parse())) {
                Some(("amount", Ok(value))) => fault.amount = Some(value),
                Some(("bearing", Ok(value))) => fault.bearing = Some(value),
                _ => return Err(format!("{setting:?} is not amount=NUMBER or bearing=NUMBER")),
            }
        }
        match fault.misfit() {
            Some((key, why)) => Err(format!("{key}: {why}")),
            None => Ok(Self { text: text.into(), fault }),
        }
    }
}

impl Injection {
    /// The fault of each sensor that it names, with that sensor's topics. Without a time of its own
    /// it starts in the middle of `span`.
    pub fn resolve(
        &self,
        channels: &[Channel],
        span: [f64; 2],
    ) -> Result<Vec<(Fault, Vec<Channel>)>, String> {
        let (Fault { source, kind, from, until, .. }, [first, last]) = (&self.fault, span);
        let from = if from.is_nan() { safety_suite::round(first.midpoint(last)) } else { *from };
        // A pose that has jumped does not come back.
        let length = if *kind == FaultKind::Jump { f64::INFINITY } else { USUAL_LENGTH };
        let until = if until.is_nan() { from + length } else { *until };
        let error = |why: String| Err(format!("--inject {}: {why}", self.text));
        if !(first..last).contains(&from) {
            return error(format!("{from} s is outside the replay, from {first} to {last:.1} s"));
        }
        let suits = |device: Device| device.faults().contains(kind);
        let suited: Vec<&Channel> = channels.iter().filter(|it| suits(it.device)).collect();
        let is_meant = |it: &&&Channel| {
            source.is_empty() || it.source == *source || it.topic == absolute(source)
        };
        let meant: Vec<Channel> = suited.iter().filter(is_meant).map(|&it| it.clone()).collect();
        if meant.is_empty() {
            let names: Vec<_> =
                suited.iter().map(|it| format!("{} ({})", it.source, it.topic)).collect();
            return error(match names.is_empty() {
                true => "no sensor of the replay can have this fault".into(),
                false => format!("the sensors that can have this fault are {}", names.join(", ")),
            });
        }
        let fault = |channels: &[Channel]| {
            let source = channels[0].source.clone();
            (Fault { source, from, until, ..self.fault.clone() }, channels.to_vec())
        };
        Ok(meant.chunk_by(|a, b| a.source == b.source).map(fault).collect())
    }
}
