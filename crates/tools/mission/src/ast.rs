//! A mission as it is written.

use std::collections::BTreeMap;

use safety_syntax::Span;

#[derive(Debug, Default)]
pub struct File<'a> {
    /// What `let` defines.
    pub functions: BTreeMap<&'a str, Definition<'a, Expression<'a>>>,
    pub processes: BTreeMap<&'a str, Definition<'a, Process<'a>>>,
    pub settings: Vec<Setting<'a>>,
    pub mission: Option<Process<'a>>,
    /// The path after `config`.
    pub config: Option<(&'a str, Span)>,
}

#[derive(Debug)]
pub struct Definition<'a, T> {
    pub parameters: Vec<&'a str>,
    pub body: T,
}

#[derive(Debug)]
pub struct Setting<'a> {
    pub name: &'a str,
    pub span: Span,
    pub values: Vec<Expression<'a>>,
}

#[derive(Debug)]
pub struct Expression<'a> {
    pub span: Span,
    pub term: Term<'a>,
}

#[derive(Debug)]
pub enum Term<'a> {
    Number(f64),
    /// A variable, a function, or an operator under its symbol.
    Apply(&'a str, Vec<Expression<'a>>),
}

#[derive(Debug)]
pub struct Process<'a> {
    pub span: Span,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub enum Form<'a> {
    Call(Call<'a>),
    Sequence(Vec<Process<'a>>),
    Parallel(Vec<Process<'a>>),
    Disabling(Vec<Process<'a>>),
}

/// `Name<arguments><result>`. The port of `In` and `Out` is not among the arguments.
#[derive(Debug)]
pub struct Call<'a> {
    pub name: &'a str,
    pub port: &'a str,
    pub arguments: Vec<Expression<'a>>,
    pub result: &'a str,
}

impl<'a> File<'a> {
    pub fn setting(&self, name: &str) -> Option<&Setting<'a>> {
        self.settings.iter().find(|setting| setting.name == name)
    }

    /// Every call in the file.
    pub fn calls(&self) -> Vec<(&Call<'a>, Span)> {
        let bodies = self.processes.values().map(|definition| &definition.body);
        bodies.chain(&self.mission).flat_map(Process::calls).collect()
    }
}

impl<'a> Process<'a> {
    fn calls(&self) -> Vec<(&Call<'a>, Span)> {
        match &self.form {
            Form::Call(call) => vec![(call, self.span)],
            Form::Sequence(parts) | Form::Parallel(parts) | Form::Disabling(parts) => {
                parts.iter().flat_map(Self::calls).collect()
            }
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.calls().iter().any(|(call, _)| call.arguments.iter().any(|it| it.mentions(name)))
    }
}

impl Expression<'_> {
    fn mentions(&self, name: &str) -> bool {
        let Term::Apply(applied, arguments) = &self.term else { return false };
        *applied == name || arguments.iter().any(|argument| argument.mentions(name))
    }
}
