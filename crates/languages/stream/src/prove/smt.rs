//! A question about some steps of a program, as SMT-LIB text.

use crate::term::{Id, Op, Origin, Sort, System, Term, terms};

/// What is asked about the steps from 0 to `last`, given that the assumptions hold in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    /// Is there such a run at all?
    Possible,
    /// Can a claim first fail at the last step of a run?
    Base,
    /// Can it, starting from any state?
    Step,
}

#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub system: &'a System,
    pub goal: Goal,
    pub last: usize,
    /// Values that parameters are held to.
    pub fixed: &'a [(Id, f64)],
    pub products: Products,
}

/// How products of unknowns are put, since they are what makes a question hard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Products {
    Exact,
    /// They and quotients are known only through the lemmas. Only `unsat` means something.
    Opaque,
    /// One factor of each is one of `SAMPLES`. Only `sat` means something.
    Sampled,
}

const SAMPLES: [f64; 9] = [0.0, 0.5, 1.0, 1.5, 2.0, -0.5, -1.0, -1.5, -2.0];

pub(super) fn name(id: Id, step: usize) -> String {
    format!("t{id}_{step}")
}

fn sort_name(sort: Sort) -> &'static str {
    ["Bool", "Int", "Real"][sort as usize]
}

fn literal(sort: Sort, value: f64) -> String {
    match sort {
        _ if value < 0.0 => format!("(- {})", literal(sort, -value)),
        Sort::Float if value.fract() == 0.0 => format!("{}.0", value.abs()),
        _ => sort.show(value),
    }
}

impl Question<'_> {
    /// Marks the terms that the text defines.
    pub fn needed(&self) -> Vec<bool> {
        let System { assumptions, claims, outputs, facts, .. } = self.system;
        let asks = self.goal != Goal::Possible;
        let shown = terms(claims).chain(terms(outputs)).filter(|_| asks);
        let facts = facts.iter().copied().filter(|_| self.products == Products::Opaque);
        self.system.cone(terms(assumptions).chain(shown).chain(facts), |op, operands| match op {
            Op::Untrusted => &[],
            Op::Models => &operands[..1],
            _ => operands,
        })
    }

    pub fn text(&self) -> String {
        let (system, needed, mut lines) = (self.system, self.needed(), Vec::new());
        if self.products == Products::Opaque {
            lines.extend(["times", "over"].map(|f| format!("(declare-fun {f} (Real Real) Real)")));
        }
        for step in 0..=self.last {
            lines.push(format!("; step {step}"));
            lines
                .extend((0..needed.len()).filter(|&id| needed[id]).map(|id| self.define(id, step)));
            let earlier = step < self.last && self.goal != Goal::Possible;
            for given in system.assumptions.iter().chain(system.claims.iter().filter(|_| earlier)) {
                lines.push(format!(
                    "(assert {}) ; {}",
                    name(given.term, step),
                    given.name.escape_debug()
                ));
            }
            let facts = system.facts.iter().filter(|_| self.products == Products::Opaque);
            lines.extend(facts.map(|&fact| format!("(assert {}) ; by a lemma", name(fact, step))));
        }
        if self.goal != Goal::Possible {
            let claims: Vec<_> = terms(&system.claims).map(|id| name(id, self.last)).collect();
            lines.push(format!("(assert (not (and true {})))", claims.join(" ")));
        }
        lines.join("\n") + "\n(check-sat)\n"
    }

    /// No real number is infinite, so a parameter that is stays open.
    fn value_of(&self, id: Id) -> Option<f64> {
        self.fixed.iter().find(|fixed| fixed.0 == id && fixed.1.is_finite()).map(|fixed| fixed.1)
    }

    fn varies(&self, id: Id) -> bool {
        let cone = self.system.cone([id], |_, all| all);
        let is_open = |id: Id| match self.system.terms[id].0 {
            Term::Literal(_) | Term::Apply(..) => false,
            _ => self.value_of(id).is_none(),
        };
        (0..cone.len()).any(|id| cone[id] && is_open(id))
    }

    fn define(&self, id: Id, step: usize) -> String {
        let (own, (term, sort)) = (name(id, step), &self.system.terms[id]);
        let free = format!("(declare-const {own} {})", sort_name(*sort));
        // Z3 expands each `define-fun` anew, which takes quadratic time.
        let is = |value: &str| format!("{free} (assert (= {own} {value}))");
        let number =
            |value| format!("(define-fun {own} () {} {})", sort_name(*sort), literal(*sort, value));
        let (op, operands) = match term {
            Term::Literal(bits) => return number(f64::from_bits(*bits)),
            Term::Unknown(index) => {
                let unknown = &self.system.unknowns[*index];
                return match self.value_of(id) {
                    Some(value) => number(value),
                    None if step > 0 && matches!(unknown.origin, Origin::Parameter(_)) => {
                        is(&name(id, 0))
                    }
                    None => format!("{free} ; {}", unknown.name.escape_debug()),
                };
            }
            Term::First if step > 0 => return is("false"),
            Term::First if self.goal != Goal::Step => return is("true"),
            Term::Register(index) if step > 0 => {
                return is(&name(self.system.registers[*index], step - 1));
            }
            Term::First | Term::Register(_) => return free,
            Term::Apply(op, operands) => (*op, operands),
        };
        let names: Vec<_> = operands.iter().map(|&operand| name(operand, step)).collect();
        let (a, b) = (&names[0], &names[names.len() - 1]);
        let hides = |operand: &Id| {
            self.products == Products::Opaque
                && *sort == Sort::Float
                && !matches!(self.system.terms[*operand].0, Term::Literal(_))
        };
        let function = match op {
            Op::Untrusted => return free,
            Op::Ghost | Op::Models => return is(a),
            // Rounding may refuse what is true, and never the reverse.
            Op::Surely => return format!("{free} (assert (=> {own} {a}))"),
            Op::Root => {
                return format!(
                    "{free} (assert (=> (>= {a} 0.0) (and (>= {own} 0.0) (= (* {own} {own}) {a}))))"
                );
            }
            Op::Min => return is(&format!("(ite (<= {a} {b}) {a} {b})")),
            Op::Max => return is(&format!("(ite (<= {a} {b}) {b} {a})")),
            Op::Multiply
                if self.products == Products::Sampled
                    && *sort == Sort::Float
                    && operands.iter().all(|&id| self.varies(id)) =>
            {
                let case = |k| {
                    format!(
                        "(and (= {a} {k}) (= {own} (* {k} {b}))) (and (= {b} {k}) (= {own} (* {k} {a})))"
                    )
                };
                let cases = SAMPLES.map(|sample| case(literal(Sort::Float, sample)));
                return format!("{free} (assert (or {}))", cases.join(" "));
            }
            Op::Multiply if operands.iter().all(hides) => "times",
            Op::Divide if hides(&operands[1]) => "over",
            Op::Add => "+",
            Op::Subtract | Op::Negate => "-",
            Op::Multiply => "*",
            Op::Divide => "/",
            Op::Quotient => "div",
            Op::Remainder => "mod",
            Op::Less => "<",
            Op::AtMost => "<=",
            Op::Equal => "=",
            Op::And => "and",
            Op::Or => "or",
            Op::Not => "not",
            Op::If => "ite",
            Op::ToFloat => "to_real",
        };
        is(&format!("({function} {})", names.join(" ")))
    }
}
