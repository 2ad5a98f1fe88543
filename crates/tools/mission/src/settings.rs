//! Works out the values of a mission's settings, and checks their forms and ranges.

use glam::DVec2;
use safety_syntax::{Diagnostic, Span};

use crate::ast::Setting;
use crate::parser::SETTINGS;
use crate::values::Values;

/// The most points of a route or a corridor, and the most obstacles.
const MOST_POINTS: usize = 1000;

/// Each setting's name, place and numbers.
pub struct Settings(Vec<(&'static str, Span, Vec<f64>)>);

impl Settings {
    /// Each one that is a number or a pair can be named by those after it.
    pub fn evaluate(values: &mut Values<'_>) -> Result<Self, Diagnostic> {
        let (mut all, mut obstacles) = (Vec::new(), 0);
        for setting in &values.file.settings {
            let mut parts = Vec::new();
            for expression in &setting.values {
                let value = values.of(expression, &Vec::new())?;
                parts.push(values.constant(&value, expression.span)?);
            }
            obstacles += usize::from(setting.name == "obstacle");
            if obstacles.max(parts.len()) > MOST_POINTS {
                return Err(Diagnostic::new(setting.span, format!("the limit is {MOST_POINTS}")));
            }
            let name = check(setting, &parts)?;
            if let [only] = &parts[..] {
                values.settings.insert(name, only.clone());
            }
            all.push((name, setting.span, parts.concat()));
        }
        Ok(Self(all))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &[f64]> {
        self.0.iter().filter(move |it| it.0 == name).map(|it| &it.2[..])
    }

    pub fn get(&self, name: &str) -> Option<&[f64]> {
        self.all(name).next()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name).map(|numbers| numbers[0])
    }

    pub fn point(&self, name: &str) -> Option<DVec2> {
        self.get(name).map(DVec2::from_slice)
    }

    pub fn span(&self, name: &str) -> Span {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1).unwrap_or_default()
    }
}

pub fn points(numbers: &[f64]) -> Vec<DVec2> {
    numbers.chunks_exact(2).map(DVec2::from_slice).collect()
}

pub fn missing(name: &str, span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("the mission needs a line `{}`", form(name).1))
}

fn form(name: &str) -> (&'static str, &'static str) {
    SETTINGS.into_iter().find(|setting| setting.0 == name).unwrap_or_default()
}

fn check(setting: &Setting<'_>, parts: &[Vec<f64>]) -> Result<&'static str, Diagnostic> {
    let (name, form) = form(setting.name);
    let sizes: Vec<usize> = parts.iter().map(Vec::len).collect();
    let fits = match (name, &sizes[..]) {
        ("start" | "goal" | "slip", sizes) => sizes == [2],
        ("region", sizes) => sizes == [2, 2],
        ("obstacle", sizes) => sizes == [2, 1],
        ("waypoints", pairs) | ("corridor", [1, pairs @ ..]) => pairs.iter().all(|&size| size == 2),
        (_, sizes) => sizes == [1],
    };
    let numbers = parts.concat();
    let problem = match name {
        _ if !fits => format!("write it as `{form}`"),
        "start" | "goal" | "region" | "waypoints" => return Ok(name),
        "probability" if numbers[0] > 0.0 && numbers[0] < 1.0 => return Ok(name),
        "probability" => "a probability is between 0 and 1, such as 0.95".into(),
        "slip" | "fix" if numbers.iter().all(|&number| number >= 0.0) => return Ok(name),
        "slip" | "fix" => "a standard deviation is not negative".into(),
        _ if numbers[if name == "obstacle" { 2 } else { 0 }] >= 1e-6 => return Ok(name),
        _ => "this must be positive".into(),
    };
    Err(Diagnostic::new(setting.span, problem))
}
