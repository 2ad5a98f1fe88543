//! Calls, statements and the uses of contracts.

use safety_syntax::Span;

use super::scope::{Duty, Meaning, Scope};
use super::{Checked, Checker, Value, mistake};
use crate::ast::{Definition, Expr, Form, Role};
use crate::term::{Named, Op, Origin, Sort, Term};

pub(super) const BUILT_IN: [&str; 9] =
    ["min", "max", "abs", "sqrt", "float", "surely", "untrusted", "robot_get", "robot_str"];
const MAX_INDUCTION: f64 = 64.0;

/// One `part` or `satisfies`.
pub(super) struct ContractUse {
    name: String,
    /// Whether the guarantees are to be proved, and not relied on.
    satisfies: bool,
    assumptions: Vec<Named>,
    guarantees: Vec<Named>,
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        name: &str,
        argument: &'a Expr<'a>,
        span: Span,
        scope: Scope,
    ) -> Checked<Value> {
        let problem = match self.meaning(name, scope) {
            None => return self.built_in(name, argument, span, scope),
            Some(Meaning::Stream(_)) => "is a stream, and takes no arguments",
            Some(Meaning::Definition(definition, home)) => match definition.role {
                Role::Lemma => "is a lemma; put `use` before it",
                Role::Contract => "is a contract; put `part` or `satisfies` before it",
                Role::Node if !scope.has_memory => "is a node, so only a node can call it",
                _ => return self.enter(definition, home, argument, scope),
            },
        };
        mistake(span, format!("`{name}` {problem}"))
    }

    fn enter(
        &mut self,
        definition: &'a Definition<'a>,
        home: Scope,
        argument: &'a Expr<'a>,
        caller: Scope,
    ) -> Checked<Value> {
        self.called.push(definition.name);
        let has_memory = matches!(definition.role, Role::Node | Role::Contract);
        let mut scope = Scope { has_memory, guard: caller.guard, ..home };
        self.bind_each(&definition.input, argument, caller, false, &mut scope);
        self.body(definition, scope)
    }

    fn built_in(
        &mut self,
        name: &str,
        argument: &'a Expr<'a>,
        span: Span,
        scope: Scope,
    ) -> Checked<Value> {
        let arguments = match &argument.form {
            Form::Tuple(parts) => parts.as_slice(),
            _ => std::slice::from_ref(argument),
        };
        let term = match (name, arguments) {
            ("robot_get", [Expr { form: Form::Text(key), .. }]) => {
                let mut unknowns = self.system.unknowns.iter();
                match unknowns.find(|known| known.origin == Origin::Sensor && known.name == *key) {
                    Some(known) => known.term,
                    None => self.system.unknown(key, Sort::Float, Origin::Sensor),
                }
            }
            ("robot_str", [Expr { form: Form::Text(key), .. }, value]) => {
                let Value::Scalar(term) = self.value(value, scope)? else {
                    return mistake(value.span, "`robot_str` stores one value, not a tuple");
                };
                if scope.guard.is_some()
                    || self.system.stores.iter().any(|store| store.name == *key)
                {
                    return mistake(span, format!("store \"{key}\" once, outside any `if`"));
                }
                self.system.stores.push(Named { name: (*key).into(), term, span });
                return Ok(Value::Tuple(Vec::new()));
            }
            ("min" | "max", [_, _, ..]) | ("abs" | "untrusted", [_]) => {
                let values = arguments.iter().map(|each| Ok((self.value(each, scope)?, each.span)));
                let values = values.collect::<Checked<Vec<_>>>()?;
                let sort = if self.has(&values, Sort::Float) { Sort::Float } else { Sort::Int };
                let mut ids = self.fit_all(&values, sort)?;
                if name == "untrusted" {
                    return Ok(Value::Scalar(self.system.apply(Op::Untrusted, &ids)));
                } else if name == "abs" {
                    ids.push(self.system.apply(Op::Negate, &ids));
                }
                let op = if name == "min" { Op::Min } else { Op::Max };
                ids[1..].iter().fold(ids[0], |all, &next| self.system.apply(op, &[all, next]))
            }
            ("sqrt" | "float", [operand]) => {
                let (op, sort) =
                    if name == "sqrt" { (Op::Root, Sort::Float) } else { (Op::ToFloat, Sort::Int) };
                let operand = self.scalar(operand, sort, scope)?;
                self.system.apply(op, &[operand])
            }
            ("surely", [comparison]) => {
                let term = self.scalar(comparison, Sort::Bool, scope)?;
                if !matches!(self.system.terms[term].0, Term::Apply(Op::Less | Op::AtMost, _)) {
                    return mistake(
                        comparison.span,
                        "`surely` takes one comparison by <, <=, > or >=",
                    );
                }
                self.system.apply(Op::Surely, &[term])
            }
            ("robot_get", _) => return mistake(span, "write this as `robot_get (\"name\")`"),
            ("robot_str", _) => {
                return mistake(span, "write this as `robot_str (\"name\", value)`");
            }
            ("min" | "max", _) => {
                return mistake(span, format!("`{name}` takes two numbers or more"));
            }
            _ if BUILT_IN.contains(&name) => {
                return mistake(span, format!("`{name}` takes one argument"));
            }
            _ => return self.unknown(name, Span { end: span.start + name.len(), ..span }, scope),
        };
        Ok(Value::Scalar(term))
    }

    pub(super) fn statement(&mut self, statement: &'a Expr<'a>, scope: Scope) -> Checked<()> {
        let Form::Statement(keyword, words, operand) = &statement.form else {
            return self.value(statement, scope).map(drop);
        };
        match (*keyword, &operand.form) {
            ("induction", &Form::Literal(Sort::Int, depth @ 1.0..=MAX_INDUCTION)) => {
                self.system.depth = self.system.depth.max(depth as usize);
            }
            ("induction", _) => {
                return mistake(operand.span, format!("expected 1 to {MAX_INDUCTION} steps"));
            }
            ("use", _) if scope.in_lemma => {}
            ("use" | "part" | "satisfies", _) => self.cite(keyword, operand, scope)?,
            _ => {
                let term = self.scalar(operand, Sort::Bool, scope)?;
                let name = words.map_or_else(|| self.quote(operand.span), String::from);
                let mut named = Named { name, term, span: statement.span };
                match (*keyword, scope.contract) {
                    ("assume" | "guarantee", Some(index)) => {
                        named.term = self.system.implies(scope.guard, term);
                        let contract = &mut self.uses[index];
                        named.name = format!("{}: {}", contract.name, named.name);
                        let assumed = *keyword == "assume";
                        if assumed { &mut contract.assumptions } else { &mut contract.guarantees }
                            .push(named);
                    }
                    ("assume", _) if !scope.has_memory => {
                        return mistake(
                            statement.span,
                            "only a node or a contract can assume; write `a => b`",
                        );
                    }
                    ("assume", _) => self.note(Duty::Assume, named, scope),
                    _ => self.note(Duty::Prove, named, scope),
                }
            }
        }
        Ok(())
    }

    /// Brings in a lemma or a contract.
    fn cite(&mut self, keyword: &str, call: &'a Expr<'a>, scope: Scope) -> Checked<()> {
        let (role, wanted) =
            if keyword == "use" { (Role::Lemma, "lemma") } else { (Role::Contract, "contract") };
        let wrong = mistake(call.span, format!("`{keyword}` takes a {wanted} and its arguments"));
        let Form::Call(name, argument) = &call.form else { return wrong };
        let (definition, home) = match self.meaning(name, scope) {
            Some(Meaning::Definition(definition, home)) if definition.role == role => {
                (definition, home)
            }
            Some(_) => return wrong,
            None => return self.unknown(name, call.span, scope),
        };
        if role == Role::Lemma {
            // It was proved for these types, and `/` means something else for others.
            let like =
                self.inputs(&definition.input, &[], |system, _, sort| system.literal(sort, 0.0));
            let given = self.value(argument, scope)?;
            let given = self.fit_like(&given, &like, argument.span)?;
            let (place, mut inner) =
                (self.hold(given), Scope { in_lemma: true, guard: scope.guard, ..home });
            self.bind(&definition.input, place, Duty::Prove, &mut inner);
            let value = self.value(&definition.body, inner)?;
            let fact = self.fit(&value, Sort::Bool, call.span)?;
            let fact = self.system.implies(scope.guard, fact);
            self.system.facts.push(fact);
            return Ok(());
        } else if !scope.has_memory {
            return mistake(call.span, "only a node can use a contract");
        }
        let (name, satisfies) = ((*name).into(), keyword == "satisfies");
        self.uses.push(ContractUse {
            name,
            satisfies,
            assumptions: Vec::new(),
            guarantees: Vec::new(),
        });
        let home = Scope { contract: Some(self.uses.len() - 1), ..home };
        self.enter(definition, home, argument, scope).map(drop)
    }

    /// A guarantee holds only while its contract's assumptions always have, so two parts cannot
    /// each prove the other's assumption from nothing.
    pub(super) fn close_contracts(&mut self) {
        let system = &mut self.system;
        for ContractUse { satisfies, assumptions, guarantees, .. } in self.uses.drain(..) {
            let all = assumptions.iter().fold(None, |all, one| Some(system.both(all, one.term)));
            let kept = all.map(|all| system.so_far(all));
            for mut guarantee in guarantees {
                guarantee.term = system.implies(kept, guarantee.term);
                if satisfies { &mut system.claims } else { &mut system.assumptions }
                    .push(guarantee);
            }
            if let (false, Some(term)) = (satisfies, kept) {
                // Claimed for all steps so far, which is what the induction needs.
                let names: Vec<_> = assumptions.iter().map(|one| one.name.as_str()).collect();
                system.claims.push(Named {
                    name: names.join("; "),
                    term,
                    span: assumptions[0].span,
                });
            }
        }
    }
}
