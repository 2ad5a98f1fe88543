//! Calls one function of a file from Rust, on the stack.

use safety_syntax::{Diagnostic, Report, Span};

use crate::ast::{Item, Role};
use crate::code::{Code, World};
use crate::term::terms;
use crate::{check, parser};

/// A function from `IN` scalars to `OUT`, which computes at most `SLOTS` on the way.
#[derive(Clone, Debug)]
pub struct Function<const IN: usize, const OUT: usize, const SLOTS: usize> {
    code: Code,
    outputs: [usize; OUT],
}

impl<const IN: usize, const OUT: usize, const SLOTS: usize> Function<IN, OUT, SLOTS> {
    /// Compiles the function `name`. `inputs` must be the names of the parameters above it and
    /// then of its arguments, and `outputs` those of its results, so that no order can slip.
    pub fn compile(
        text: &str,
        name: &str,
        inputs: [&str; IN],
        outputs: [&str; OUT],
    ) -> Result<Self, Report> {
        let report = |mistakes| Report::new(name, text, mistakes);
        let wrong = |message: String| report(vec![Diagnostic::new(Span::default(), message)]);
        let items = parser::parse(text).map_err(|mistake| report(vec![mistake]))?;
        let is_it = |item: &Item<'_>| matches!(item, Item::Definition(it) if it.name == name && it.role == Role::Function);
        let last =
            items.iter().rposition(is_it).ok_or_else(|| wrong(format!("no function `{name}`")))?;
        let (system, _) = check::expand(text, &items[..=last]).map_err(report)?;
        let takes: Vec<_> = system.unknowns.iter().map(|it| it.name.as_str()).collect();
        let gives: Vec<_> = system.outputs.iter().map(|it| it.name.as_str()).collect();
        if takes != inputs || gives != outputs {
            return Err(wrong(format!("`{name}` takes {takes:?} and gives {gives:?}")));
        }
        let given: Vec<_> = system.unknowns.iter().map(|it| it.term).collect();
        let roots: Vec<_> = terms(&system.outputs).collect();
        let code = Code::new(&system, &given, &roots, World::Robot);
        if code.len() > SLOTS {
            return Err(wrong(format!("`{name}` needs {} slots", code.len())));
        }
        Ok(Self { outputs: std::array::from_fn(|index| code.slot(roots[index])), code })
    }

    /// Its results. True is exactly 1 and false 0, both ways.
    pub fn call(&self, inputs: [f64; IN]) -> [f64; OUT] {
        let mut slots = [[0.0; 2]; SLOTS];
        slots.iter_mut().zip(inputs).for_each(|(slot, value)| *slot = [value; 2]);
        self.code.run(&mut slots);
        self.outputs.map(|slot| slots[slot][0])
    }
}
