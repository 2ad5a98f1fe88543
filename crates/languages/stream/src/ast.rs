//! A program as it was written.

use safety_syntax::Span;

use crate::term::Sort;

/// One `let` at the top of a file.
#[derive(Debug)]
pub(crate) enum Item<'a> {
    Constant(Binding<'a>),
    /// A constant that proofs leave open, and the value to run with.
    Parameter(Pattern<'a>, Option<Expr<'a>>),
    Definition(Definition<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Node,
    Lemma,
    Contract,
}

#[derive(Debug)]
pub(crate) struct Definition<'a> {
    pub role: Role,
    pub name: &'a str,
    pub span: Span,
    pub input: Pattern<'a>,
    pub result: Option<Type<'a>>,
    pub body: Expr<'a>,
}

#[derive(Debug)]
pub(crate) struct Binding<'a> {
    pub ghost: bool,
    pub pattern: Pattern<'a>,
    pub value: Expr<'a>,
}

#[derive(Debug)]
pub(crate) struct Pattern<'a> {
    pub shape: Shape<'a>,
    pub annotation: Option<Box<Type<'a>>>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Shape<'a> {
    Name(&'a str),
    Tuple(Vec<Pattern<'a>>),
}

/// One sort, or a product of several, with the names that its refinement gives them.
#[derive(Debug)]
pub(crate) struct Type<'a> {
    pub parts: Vec<(&'a str, Sort)>,
    pub refinement: Option<Expr<'a>>,
}

#[derive(Debug)]
pub(crate) struct Expr<'a> {
    pub form: Form<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Form<'a> {
    Literal(Sort, f64),
    Text(&'a str),
    Name(&'a str),
    Tuple(Vec<Expr<'a>>),
    /// An operator by its spelling. `if` is one with three operands.
    Operator(&'a str, Vec<Expr<'a>>),
    Call(&'a str, Box<Expr<'a>>),
    /// A keyword, the words that describe it, and its operand. It has no value.
    Statement(&'a str, Option<&'a str>, Box<Expr<'a>>),
    Block(Vec<Line<'a>>, Box<Expr<'a>>),
}

#[derive(Debug)]
pub(crate) enum Line<'a> {
    Let { recursive: bool, bindings: Vec<Binding<'a>> },
    Do(Expr<'a>),
}

impl<'a> Expr<'a> {
    /// The expression that gives a block its value.
    pub fn result(&self) -> &Expr<'a> {
        if let Form::Block(_, result) = &self.form { result.result() } else { self }
    }
}
