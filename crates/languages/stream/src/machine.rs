//! Runs a node, step by step.

use crate::code::{Code, Slot, World};
use crate::program::{Clause, Program, Unfit};
use crate::term::{Id, Origin, Sort, Term, terms};

/// A running node. A step allocates nothing, and its results stay readable until the next.
#[derive(Clone, Debug)]
pub struct Machine {
    code: Code,
    slots: Vec<Slot>,
    /// The slot that says whether this is step 0. The registers follow it.
    first: usize,
    started: bool,
    /// Each register's value at the next step, and the slot that it is taken from.
    next: Vec<(Slot, usize)>,
    inputs: Vec<(usize, Sort)>,
    sensors: Vec<usize>,
    outputs: Vec<usize>,
    stores: Vec<usize>,
    models: Vec<[usize; 2]>,
    assumptions: Vec<usize>,
    claims: Vec<usize>,
}

impl Machine {
    /// The node before step 0. It fails if a parameter has no value, or one outside its type.
    pub fn new(program: &Program, world: World) -> Result<Self, Unfit> {
        let mut system = program.system.clone();
        let mut given: Vec<Id> = system.unknowns.iter().map(|it| it.term).collect();
        let first = given.len();
        given.push(system.add(Term::First, Sort::Bool));
        for register in 0..system.registers.len() {
            given.push(
                system.add(Term::Register(register), system.sort(system.registers[register])),
            );
        }
        let lists =
            [&system.outputs, &system.stores, &system.assumptions, &system.claims, &system.models];
        let roots: Vec<_> = lists
            .into_iter()
            .flat_map(|list| terms(list))
            .chain(system.registers.clone())
            .collect();
        let code = Code::new(&system, &given, &roots, world);
        let mut slots = vec![[0.0; 2]; code.len()];
        for (term, value) in program.parameters()? {
            slots[code.slot(term)] = [value; 2];
        }
        code.run(&mut slots);
        let varies =
            given.iter().copied().filter(|&id| !system.is_parameter(id)).collect::<Vec<_>>();
        for assumption in system.assumptions.iter().filter(|it| slots[code.slot(it.term)][0] == 0.0)
        {
            let cone = system.cone([assumption.term], |_, all| all);
            if !varies.iter().any(|&id| cone[id]) {
                let Clause { text, line, .. } = program.clause(assumption);
                return Err(Unfit(format!("the parameters' values break line {line}, {text}")));
            }
        }
        let slot = |id| code.slot(id);
        let [outputs, stores, assumptions, claims, _] =
            lists.map(|list| terms(list).map(slot).collect());
        Ok(Self {
            next: system.registers.iter().map(|&id| ([0.0; 2], slot(id))).collect(),
            inputs: program
                .unknowns(Origin::Input)
                .map(|(_, id)| (slot(id), system.sort(id)))
                .collect(),
            sensors: program.unknowns(Origin::Sensor).map(|(_, id)| slot(id)).collect(),
            models: terms(&system.models).map(|id| program.sides(id).map(slot)).collect(),
            started: false,
            code,
            slots,
            first,
            outputs,
            stores,
            assumptions,
            claims,
        })
    }

    /// Takes one step, with values in the order of [`Program::inputs`] and [`Program::sensors`].
    /// A number that is left out is NaN.
    pub fn step(&mut self, inputs: &[f64], sensors: &[f64]) {
        for (index, &(slot, sort)) in self.inputs.iter().enumerate() {
            let value = inputs.get(index).copied().unwrap_or(f64::NAN);
            self.slots[slot] =
                [if sort == Sort::Bool { f64::from(value.abs() > 0.0) } else { value }; 2];
        }
        for (index, &slot) in self.sensors.iter().enumerate() {
            self.slots[slot] = [sensors.get(index).copied().unwrap_or(f64::NAN); 2];
        }
        self.slots[self.first] = [f64::from(!self.started); 2];
        for (slot, (value, _)) in self.slots[self.first + 1..].iter_mut().zip(&self.next) {
            *slot = *value;
        }
        self.code.run(&mut self.slots);
        self.next.iter_mut().for_each(|(value, from)| *value = self.slots[*from]);
        self.started = true;
    }

    /// Makes the next step step 0.
    pub fn restart(&mut self) {
        self.started = false;
    }

    /// The values of [`Program::outputs`].
    pub fn outputs(&self) -> impl Iterator<Item = f64> {
        self.read(&self.outputs)
    }

    /// The values of [`Program::stores`].
    pub fn stores(&self) -> impl Iterator<Item = f64> {
        self.read(&self.stores)
    }

    /// For each of [`Program::models`], what the model predicts and what was measured.
    pub fn models(&self) -> impl Iterator<Item = (f64, f64)> {
        self.models.iter().map(|&[model, measured]| (self.slots[model][0], self.slots[measured][0]))
    }

    /// Whether each of [`Program::assumptions`] holds.
    pub fn assumptions(&self) -> impl Iterator<Item = bool> {
        self.read(&self.assumptions).map(|value| value != 0.0)
    }

    /// Whether each of [`Program::claims`] holds.
    pub fn claims(&self) -> impl Iterator<Item = bool> {
        self.read(&self.claims).map(|value| value != 0.0)
    }

    fn read(&self, slots: &[usize]) -> impl Iterator<Item = f64> {
        slots.iter().map(|&slot| self.slots[slot][0])
    }
}
