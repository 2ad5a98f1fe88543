//! A formula, reduced to a few operators, and what those mean at one sample.

use safety_syntax::{Report, Span};

/// A parsed formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) text: String,
    /// Operands come before their operators, and the last node is the whole formula.
    pub(crate) nodes: Vec<Node>,
    pub(crate) signals: Vec<(String, Span)>,
}

impl Formula {
    /// Parses `text`, or says where it is wrong.
    pub fn parse(text: &str) -> Result<Self, Report> {
        crate::parser::parse(text).map_err(|mistake| Report::new("formula", text, vec![mistake]))
    }

    /// The signals that it reads, in the order of their first use.
    pub fn signals(&self) -> impl ExactSizeIterator<Item = &str> {
        self.signals.iter().map(|(name, _)| name.as_str())
    }

    /// What must hold at every sample, if the outermost operator is `always` without bounds.
    pub fn invariant(&self) -> Option<Self> {
        let Node::Window { all: true, reach, of } = *self.nodes.last()? else { return None };
        (!reach.past && reach.to.is_infinite())
            .then(|| Self { nodes: self.nodes[..=of].to_vec(), ..self.clone() })
    }
}

/// Operands are indices of earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Number(f64),
    Signal(usize),
    Arithmetic(Arithmetic, usize, usize),
    /// Where numbers become a truth.
    Compare(Comparison, usize, usize),
    Not(usize),
    Logic(Logic, usize, usize),
    /// The operand one sample away, and `edge` where the trace has no such sample.
    Shift {
        past: bool,
        edge: bool,
        of: usize,
    },
    /// `always` and `historically` if `all`, else `eventually` and `once`.
    Window {
        all: bool,
        reach: Reach,
        of: usize,
    },
    /// `until`, or `since` if it reaches into the past.
    Until {
        reach: Reach,
        hold: usize,
        goal: usize,
    },
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let operands = match self {
            Self::Number(_) | Self::Signal(_) => None,
            Self::Not(of) | Self::Shift { of, .. } | Self::Window { of, .. } => Some([of, of]),
            Self::Arithmetic(_, a, b) | Self::Compare(_, a, b) | Self::Logic(_, a, b) => {
                Some([a, b])
            }
            Self::Until { hold, goal, .. } => Some([hold, goal]),
        };
        operands.into_iter().flatten()
    }
}

/// The samples that a temporal operator looks at, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reach {
    pub past: bool,
    pub from: f64,
    pub to: f64,
    /// Whether the bounds had a unit, which makes them seconds.
    pub timed: bool,
    pub span: Span,
}

/// Functions of one argument ignore their second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Log,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Ln,
}

impl Arithmetic {
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.powf(b),
            Self::Log => a.log(b),
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => a.exp(),
            Self::Ln => a.ln(),
        }
    }
}

/// The parser turns `<` and `<=` round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Above,
    AtLeast,
    Equal,
}

impl Comparison {
    #[inline]
    pub fn margin(self, a: f64, b: f64) -> f64 {
        // Equal infinities have no difference.
        let difference = if a == b { 0.0 } else { a - b };
        if self == Self::Equal { -difference.abs() } else { difference }
    }

    pub fn holds(self, margin: f64) -> bool {
        margin > 0.0 || (margin == 0.0 && self != Self::Above)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logic {
    And,
    Or,
    Iff,
}

impl Logic {
    #[inline]
    pub fn margin(self, a: f64, b: f64) -> f64 {
        match self {
            Self::And => least(a, b),
            Self::Or => most(a, b),
            Self::Iff => Comparison::Equal.margin(a, b),
        }
    }
}

/// The robustness of a plain truth.
pub(crate) fn certain(truth: bool) -> f64 {
    if truth { f64::INFINITY } else { f64::NEG_INFINITY }
}

/// One instruction, unlike `f64::min`. No NaN gets past a comparison.
#[inline]
pub(crate) fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn most(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// What `until` needs to know of a stretch of samples. Stretches join associatively, which is
/// what lets a window slide at a cost that does not depend on its width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    /// How well the left operand holds throughout.
    pub held: f64,
    /// How well the right operand is reached within it.
    pub reached: f64,
}

impl Stretch {
    pub const EMPTY: Self = Self { held: f64::INFINITY, reached: f64::NEG_INFINITY };

    /// This stretch, and then one that lies further from the present.
    #[inline]
    pub fn then(self, far: Self) -> Self {
        let reached = most(self.reached, least(self.held, far.reached));
        Self { held: least(self.held, far.held), reached }
    }
}
