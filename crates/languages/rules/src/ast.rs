//! A rule file as it is written, before names and types are checked.

use safety_syntax::{Span, Token};

use crate::code::Op;

pub type Name<'a> = Token<'a>;

pub enum Item<'a> {
    Input {
        ty: Type<'a>,
        name: Name<'a>,
        timing: Option<Timing>,
    },
    States(Vec<Name<'a>>),
    Output {
        rules: Vec<Name<'a>>,
        timing: Option<Timing>,
    },
    /// A declaration of one of the library's types or functions.
    External {
        is_type: bool,
        name: Name<'a>,
    },
    Declare(Declaration<'a>),
    Rule {
        name: Name<'a>,
        hazard: Option<&'a str>,
        body: Vec<Statement<'a>>,
    },
    Test {
        pictures: Vec<Token<'a>>,
        condition: Expr<'a>,
    },
    /// The tokens of what could not be read, which may have declared any of them.
    Broken(Vec<Token<'a>>),
}

/// A rate or a deadline.
pub struct Timing {
    pub span: Span,
    /// The longest time allowed.
    pub seconds: f64,
}

pub struct Type<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Argument<'a>>,
}

pub struct Declaration<'a> {
    /// The `var`, if there is one.
    pub mutable: Option<Span>,
    pub ty: Type<'a>,
    pub name: Name<'a>,
    pub value: Expr<'a>,
}

/// A name that takes each element of a set in turn.
pub struct Binding<'a> {
    pub ty: Name<'a>,
    pub name: Name<'a>,
    pub set: Expr<'a>,
}

pub enum Statement<'a> {
    Declare(Declaration<'a>),
    Assign { name: Name<'a>, value: Expr<'a> },
    ForEach { binding: Binding<'a>, body: Vec<Statement<'a>> },
    If { condition: Expr<'a>, then: Vec<Statement<'a>>, otherwise: Vec<Statement<'a>> },
    Case { value: Expr<'a>, arms: Vec<Arm<'a>> },
    Yield(Expr<'a>),
}

pub struct Arm<'a> {
    /// Its lower and upper end; `None` for `else`.
    pub ends: Option<[End<'a>; 2]>,
    pub state: Name<'a>,
}

pub struct End<'a> {
    pub value: Expr<'a>,
    pub included: bool,
}

pub struct Argument<'a> {
    pub name: Option<Name<'a>>,
    pub value: Expr<'a>,
}

pub struct Expr<'a> {
    pub span: Span,
    /// The longest way down to a leaf, which bounds every recursion over this tree.
    pub height: usize,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Number(f64),
    Name(Name<'a>),
    Negate(Box<Expr<'a>>),
    Not(Box<Expr<'a>>),
    Binary(Op, Box<[Expr<'a>; 2]>),
    Field(Box<Expr<'a>>, Name<'a>),
    Call { receiver: Option<Box<Expr<'a>>>, name: Name<'a>, arguments: Vec<Argument<'a>> },
    Subset { binding: Box<Binding<'a>>, condition: Box<Expr<'a>> },
}

impl Form<'_> {
    /// The height of its highest operand.
    pub fn operand_height(&self) -> usize {
        match self {
            Self::Number(_) | Self::Name(_) => 0,
            Self::Negate(inner) | Self::Not(inner) | Self::Field(inner, _) => inner.height,
            Self::Binary(_, sides) => sides[0].height.max(sides[1].height),
            Self::Call { receiver, arguments, .. } => {
                let values = arguments.iter().map(|argument| &argument.value);
                values.chain(receiver.as_deref()).map(|value| value.height).max().unwrap_or(0)
            }
            Self::Subset { binding, condition } => binding.set.height.max(condition.height),
        }
    }
}
