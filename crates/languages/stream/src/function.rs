//! Calls one function of a file from Rust, on the stack.

use safety_syntax::Report;

use crate::ast::{Item, Role};
use crate::code::{Code, World};
use crate::term::terms;
use crate::{check, parser};

/// A function from `PARAMETERS` and `IN` scalars to `OUT`, which holds at most `SLOTS` on the way.
#[derive(Clone, Debug)]
pub struct Function<const PARAMETERS: usize, const IN: usize, const OUT: usize, const SLOTS: usize>
{
    code: Code,
    outputs: [usize; OUT],
}

impl<const PARAMETERS: usize, const IN: usize, const OUT: usize, const SLOTS: usize>
    Function<PARAMETERS, IN, OUT, SLOTS>
{
    /// Compiles a function of a text that is part of the executable. `signature` is its name, its
    /// arguments, `=` and its results, with a space between each, so that no order can slip.
    ///
    /// # Panics
    ///
    /// If the text has a mistake, or does not fit the names or the sizes.
    pub fn built_in(text: &str, parameters: [&str; PARAMETERS], signature: &str) -> Self {
        let name = signature.split(' ').next().unwrap_or_default();
        let fail = |mistakes| -> ! { panic!("{}", Report::new(name, text, mistakes)) };
        let items = parser::parse(text).unwrap_or_else(|mistake| fail(vec![mistake]));
        let is_it = |item: &Item<'_>| matches!(item, Item::Definition(it) if it.name == name && it.role == Role::Function);
        let last = items.iter().rposition(is_it).expect("the function is defined");
        let (system, _, mistakes) = check::expand(text, &items[..=last]);
        if !mistakes.is_empty() {
            fail(mistakes);
        }

        let takes: Vec<_> = system.unknowns.iter().map(|it| it.name.as_str()).collect();
        let gives: Vec<_> = system.outputs.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(
            (&takes[..PARAMETERS], takes.len(), gives.len()),
            (&parameters[..], PARAMETERS + IN, OUT)
        );
        assert_eq!([&[name], &takes[PARAMETERS..], &["="], &gives].concat().join(" "), signature);
        let given: Vec<_> = system.unknowns.iter().map(|it| it.term).collect();
        let roots: Vec<_> = terms(&system.outputs).collect();
        let code = Code::new(&system, &given, &roots, World::Robot);
        assert!(code.len() <= SLOTS, "`{name}` needs {} slots", code.len());
        Self { outputs: std::array::from_fn(|index| code.slot(roots[index])), code }
    }

    /// Its results. True is exactly 1 and false 0, both ways.
    pub fn call(&self, parameters: &[f64; PARAMETERS], inputs: &[f64; IN]) -> [f64; OUT] {
        let mut slots = [[0.0; 2]; SLOTS];
        slots.iter_mut().zip(parameters).for_each(|(slot, &value)| *slot = [value; 2]);
        slots[PARAMETERS..].iter_mut().zip(inputs).for_each(|(slot, &value)| *slot = [value; 2]);
        self.code.run(&mut slots);
        self.outputs.map(|slot| slots[slot][0])
    }
}
