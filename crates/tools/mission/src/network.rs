//! Runs processes on symbols, through all that they do without time passing.

use std::mem;

use safety_syntax::{Diagnostic, Span};

use crate::ast::{Call, Form, Process};
use crate::flow::{Id, Operation};
use crate::values::{Scope, Value, Values, check_count};

/// The most processes that may start within one step.
const MOST_CALLS: usize = 5000;
const DEEPEST: usize = 128;
pub const ENDLESS: &str = "this recursion can go on with no time passing; it needs a `Delay`, \
    or to wait for a process that has one";

/// A process that is under way.
#[derive(Clone, Debug)]
pub enum Run<'a> {
    Ready(&'a Process<'a>, Scope<'a>),
    /// The rest of a sequence, after its running part.
    Then(Box<Run<'a>>, &'a [Process<'a>], Scope<'a>),
    /// A parallel composition, and whether a part has succeeded.
    All(Vec<Run<'a>>, bool),
    /// A disabling composition.
    First(Vec<Run<'a>>),
    In(&'a Call<'a>),
    /// A value on a port, and whether it stays there after it is read.
    Out(&'a Call<'a>, Value, bool),
    /// Steps still to wait.
    Delay(usize),
    Forever,
    /// It has succeeded, with a result.
    Bound(&'a str, Value),
    Ended(bool),
}

#[derive(Clone, Debug)]
pub struct Network<'a> {
    pub run: Run<'a>,
    pub position: Value,
    pub has_arrived: bool,
}

/// Why a step did not finish.
pub enum Interruption {
    /// It depends on whether this is positive.
    Test(Id, Span),
    Mistake(Diagnostic),
}

impl From<Diagnostic> for Interruption {
    fn from(mistake: Diagnostic) -> Self {
        Self::Mistake(mistake)
    }
}

impl<'a> Network<'a> {
    /// The network one step on, given the outcomes of some tests.
    pub fn step(
        &self,
        values: &mut Values<'a>,
        outcomes: &[(Id, bool)],
    ) -> Result<Self, Interruption> {
        let Self { mut run, position, has_arrived } = self.clone();
        for leaf in run.leaves() {
            if let Run::Delay(steps) = leaf {
                *leaf = if *steps > 1 { Run::Delay(*steps - 1) } else { Run::Ended(true) };
            }
        }
        values.draws = 0;
        let span = values.file.mission.as_ref().map(|it| it.span).unwrap_or_default();
        let mut machine = Machine { values, outcomes, position, has_arrived, calls: 0, span };
        loop {
            run = machine.advance(run, 0)?;
            if !run.communicate() {
                return Ok(Self {
                    run,
                    position: machine.position,
                    has_arrived: machine.has_arrived,
                });
            }
        }
    }
}

impl Run<'_> {
    fn leaves(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Then(head, ..) => head.leaves(),
            Self::All(parts, _) | Self::First(parts) => {
                parts.iter_mut().flat_map(Self::leaves).collect()
            }
            leaf => vec![leaf],
        }
    }

    /// Serves the first reader whose port has a value, if there is one.
    fn communicate(&mut self) -> bool {
        let mut leaves = self.leaves();
        for reader in 0..leaves.len() {
            let Self::In(read) = *leaves[reader] else { continue };
            for writer in 0..leaves.len() {
                if let Self::Out(written, value, stays) = &*leaves[writer]
                    && written.port == read.port
                {
                    let (bound, stays) = (Self::Bound(read.result, value.clone()), *stays);
                    *leaves[reader] = bound;
                    if !stays {
                        *leaves[writer] = Self::Ended(true);
                    }
                    return true;
                }
            }
        }
        false
    }

    /// Whether it has succeeded, once it has ended.
    fn outcome(&self) -> Option<bool> {
        match self {
            Self::Bound(..) => Some(true),
            Self::Ended(has_succeeded) => Some(*has_succeeded),
            _ => None,
        }
    }
}

struct Machine<'a, 'b> {
    values: &'b mut Values<'a>,
    outcomes: &'b [(Id, bool)],
    position: Value,
    has_arrived: bool,
    calls: usize,
    /// The last call of a defined process, which is blamed for a recursion.
    span: Span,
}

impl<'a> Machine<'a, '_> {
    /// Runs it until it ends or waits.
    fn advance(&mut self, mut run: Run<'a>, depth: usize) -> Result<Run<'a>, Interruption> {
        if depth > DEEPEST {
            let message =
                "this nests without end; a recursion must be the last thing that a process does";
            return Err(Diagnostic::new(self.span, message).into());
        }
        loop {
            self.values.spend(1, self.span)?;
            run = match run {
                Run::Ready(process, scope) => self.begin(process, scope, false)?,
                Run::Then(head, rest, mut scope) => match self.advance(*head, depth + 1)? {
                    Run::Ended(false) => return Ok(Run::Ended(false)),
                    Run::Ended(true) => sequence(rest, scope),
                    Run::Bound(name, value) => {
                        scope.retain(|variable| variable.0 != name);
                        scope.push((name, value));
                        sequence(rest, scope)
                    }
                    waiting => return Ok(Run::Then(Box::new(waiting), rest, scope)),
                },
                Run::All(mut parts, has_succeeded) => {
                    self.advance_each(&mut parts, depth)?;
                    let has_succeeded =
                        has_succeeded || parts.iter().any(|part| part.outcome() == Some(true));
                    parts.retain(|part| part.outcome().is_none());
                    return Ok(match parts.len() {
                        0 => Run::Ended(has_succeeded),
                        1 if !has_succeeded => parts.remove(0),
                        _ => Run::All(parts, has_succeeded),
                    });
                }
                Run::First(mut parts) => {
                    self.advance_each(&mut parts, depth)?;
                    let outcome = parts.iter().find_map(Run::outcome);
                    return Ok(outcome.map_or(Run::First(parts), Run::Ended));
                }
                waiting => return Ok(waiting),
            };
        }
    }

    fn advance_each(&mut self, parts: &mut [Run<'a>], depth: usize) -> Result<(), Interruption> {
        for part in parts {
            *part = self.advance(mem::replace(part, Run::Forever), depth + 1)?;
        }
        Ok(())
    }

    /// `Out` and `At` go on for ever if they are `disabled` by something else.
    fn begin(
        &mut self,
        process: &'a Process<'a>,
        scope: Scope<'a>,
        disabled: bool,
    ) -> Result<Run<'a>, Interruption> {
        self.calls += 1;
        if self.calls > MOST_CALLS {
            return Err(Diagnostic::new(self.span, ENDLESS).into());
        }
        self.values.spend(scope.len(), process.span)?;
        Ok(match &process.form {
            Form::Sequence(parts) => sequence(parts, scope),
            Form::Parallel(parts) => {
                Run::All(parts.iter().map(|part| Run::Ready(part, scope.clone())).collect(), false)
            }
            Form::Disabling(parts) => {
                let parts = parts.iter().map(|part| self.begin(part, scope.clone(), true));
                Run::First(parts.collect::<Result<_, _>>()?)
            }
            Form::Call(call) => self.call(call, &scope, process.span, disabled)?,
        })
    }

    fn call(
        &mut self,
        call: &'a Call<'a>,
        scope: &Scope<'a>,
        span: Span,
        disabled: bool,
    ) -> Result<Run<'a>, Interruption> {
        let arguments = call.arguments.iter().map(|argument| self.values.of(argument, scope));
        let mut arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let mistake = |message: &str| Err(Diagnostic::new(span, message).into());
        Ok(match call.name {
            "In" => Run::In(call),
            "Out" => Run::Out(call, arguments.remove(0), disabled),
            "Ran" => Run::Bound(call.result, arguments.remove(0)),
            "Stop" | "Abort" => Run::Ended(call.name == "Stop"),
            "Arrive" => {
                self.has_arrived = true;
                Run::Ended(true)
            }
            "At" if arguments[0].len() != 2 => return mistake("a position is a pair"),
            "At" => {
                self.position = arguments.remove(0);
                if disabled { Run::Forever } else { Run::Ended(true) }
            }
            "Gtr" | "Lte" => {
                let excess =
                    self.values.each(Operation::Subtract, &arguments[0], &arguments[1], span);
                let [excess] = excess[..] else { return mistake("only numbers are compared") };
                let known = self.outcomes.iter().find(|it| it.0 == excess).map(|it| it.1);
                let known = known.or(self.values.graph.constant(excess).map(|it| it > 0.0));
                Run::Ended(known.ok_or(Interruption::Test(excess, span))? == (call.name == "Gtr"))
            }
            "Delay" => {
                let seconds = self.values.constant(&arguments[0], span)?;
                let steps = seconds[0] / self.values.settings["step"][0];
                if seconds.len() > 1 || steps < 0.5 || (steps - steps.round()).abs() > 1e-6 {
                    return mistake("a delay is one `step`, or a whole number of them");
                }
                Run::Delay(steps.round() as usize)
            }
            name => {
                let definition = &self.values.file.processes[name];
                check_count(name, definition.parameters.len(), arguments.len(), span)?;
                self.span = span;
                let scope = definition.parameters.iter().copied().zip(arguments).collect();
                Run::Ready(&definition.body, scope)
            }
        })
    }
}

/// Its last part takes its place, which keeps a tail recursion from growing.
fn sequence<'a>(parts: &'a [Process<'a>], scope: Scope<'a>) -> Run<'a> {
    match &parts[1..] {
        [] => Run::Ready(&parts[0], scope),
        rest => Run::Then(Box::new(Run::Ready(&parts[0], scope.clone())), rest, scope),
    }
}
