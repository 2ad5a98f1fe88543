//! One program of `stream_node`: it runs on what the sensors say, and is held to what its proof
//! takes for granted.

use safety_base::{Checks, Level, Mono, Now, Outbox};
use safety_stream::{Machine, Program, Unfit, World};
use safety_wire::{Field, Layout};

use super::{Failure, Sent, Signals, Task};

/// A topic that `robot_str`s are written to.
#[derive(Clone, Debug)]
pub struct Outlet {
    number: usize,
    message: Vec<u8>,
    /// The seconds and nanoseconds of its header, if it has one.
    stamp: Option<[Field; 2]>,
    /// Each field, and the place of its `robot_str` among the program's.
    pub fields: Vec<(Field, usize)>,
}

/// A running program.
#[derive(Clone, Debug)]
pub struct Stream {
    name: String,
    period: f64,
    machine: Machine,
    /// The program's arguments and then its `robot_get`s, as places among the node's bindings.
    signals: Vec<usize>,
    arguments: usize,
    /// The signal that it runs while, if any.
    switch: Option<usize>,
    is_on: bool,
    values: Vec<f64>,
    outlets: Vec<Outlet>,
    models: Vec<Premise>,
    assumptions: Vec<Premise>,
    non_finite: Failure,
}

#[derive(Clone, Debug)]
struct Premise {
    /// Its line and its words.
    label: String,
    tolerance: f64,
    error: f64,
    failure: Failure,
}

impl Outlet {
    /// With no fields yet, for the node's publisher [`Sent::Message`] of this number.
    pub fn new(number: usize, layout: &Layout) -> Self {
        let part = |name| Field::new(layout, &format!("header.stamp.{name}")).ok();
        let stamp = part("sec").zip(part("nanosec")).map(Into::into);
        Self { number, message: layout.blank(), stamp, fields: Vec::new() }
    }

    fn send(&mut self, stores: &[f64], now: Now, out: &mut dyn Outbox<Sent>) {
        let time = [now.ros.0.div_euclid(1_000_000_000), now.ros.0.rem_euclid(1_000_000_000)];
        let stamp = self.stamp.iter().flatten().zip(time.map(|part| part as f64));
        let stored = self.fields.iter().map(|(field, store)| (field, stores[*store]));
        if stamp.chain(stored).all(|(field, value)| field.write(&mut self.message, value).is_ok()) {
            out.publish(Sent::Message(self.number), &self.message);
        }
    }
}

impl Stream {
    /// The names of its checks.
    pub const CHECKS: [&str; 4] = ["inputs", "models", "assumptions", "outputs"];

    /// `signals` has the program's arguments and then its `robot_get`s, and `tolerances` has one
    /// for each `models` clause.
    pub fn new(
        name: &str,
        program: &Program,
        period: f64,
        (signals, switch): (Vec<usize>, Option<usize>),
        tolerances: &[f64],
        outlets: Vec<Outlet>,
    ) -> Result<Self, Unfit> {
        let premise = |(clause, &tolerance): (safety_stream::Clause, &f64)| Premise {
            label: format!("line {}: {:.80}", clause.line, clause.text),
            tolerance,
            error: 0.0,
            failure: Failure::default(),
        };
        Ok(Self {
            name: name.into(),
            period,
            machine: Machine::new(program, World::Robot)?,
            signals,
            arguments: program.inputs().len(),
            switch,
            is_on: switch.is_none(),
            values: Vec::new(),
            outlets,
            models: program.models().into_iter().zip(tolerances).map(premise).collect(),
            assumptions: program.assumptions().into_iter().map(|it| premise((it, &0.0))).collect(),
            non_finite: Failure::default(),
        })
    }

    /// Whether the `wanted` signals are all fresh. If so, `values` has them.
    fn fresh(signals: &Signals, wanted: &[usize], now: Mono, values: &mut Vec<f64>) -> bool {
        signals.trouble(wanted, now).is_none() && signals.sample(wanted, now, values)
    }
}

impl Premise {
    fn judge(&mut self, error: f64, now: Mono) {
        self.error = error;
        if error.is_nan() || error > self.tolerance {
            self.failure.note(now, error);
        }
    }
}

impl Task for Stream {
    fn period(&self) -> f64 {
        self.period
    }

    fn step(&mut self, signals: &Signals, now: Now, out: &mut dyn Outbox<Sent>) {
        let values = &mut self.values;
        self.is_on = Self::fresh(signals, self.switch.as_slice(), now.mono, values)
            && values.iter().all(|&value| value != 0.0);
        // Its proof is of unbroken runs from step 0.
        if !self.is_on || !Self::fresh(signals, &self.signals, now.mono, values) {
            self.models.iter_mut().chain(&mut self.assumptions).for_each(|it| it.error = 0.0);
            return self.machine.restart();
        }
        let (arguments, sensors) = values.split_at(self.arguments);
        self.machine.step(arguments, sensors);
        for (premise, (model, measured)) in self.models.iter_mut().zip(self.machine.models()) {
            premise.judge((model - measured).abs(), now.mono);
        }
        for (premise, holds) in self.assumptions.iter_mut().zip(self.machine.assumptions()) {
            premise.judge(f64::from(!holds), now.mono);
        }
        values.clear();
        values.extend(self.machine.stores());
        if values.iter().all(|value| value.is_finite()) {
            self.outlets.iter_mut().for_each(|outlet| outlet.send(values, now, out));
        } else {
            self.non_finite.note(now.mono, 1.0);
        }
    }

    fn report(&self, signals: &Signals, now: Mono, checks: &mut Checks) {
        let ([inputs, models, assumptions, outputs], source) = (Self::CHECKS, &self.name);
        let needed = if self.is_on { &self.signals[..] } else { &[] };
        match signals.trouble(self.switch.as_slice(), now).or(signals.trouble(needed, now)) {
            Some((level, why)) => checks.push(source, inputs, level, 1.0, 0.0).because(why),
            None => checks.push(source, inputs, Level::Ok, 0.0, 0.0),
        };
        for (name, premises, why) in [
            (models, &self.models, "the sensor is further from the model than its tolerance"),
            (assumptions, &self.assumptions, "the assumption does not hold"),
        ] {
            for Premise { label, tolerance, error, failure } in premises {
                let (level, value) = (failure.level(now), failure.recent(now).unwrap_or(*error));
                checks.push(source, name, level, value, *tolerance).of_part(label).because(why);
            }
        }
        let (level, value) = (self.non_finite.level(now), self.non_finite.recent(now));
        checks
            .push(source, outputs, level, value.unwrap_or(0.0), 0.0)
            .because("a `robot_str` is not a finite number, so nothing is sent");
    }
}
