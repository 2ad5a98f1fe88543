//! A checked program. Names have become indices, every kernel call has become one step that runs
//! once a frame, and `previous` has become the age of a reference.

use std::ops::{Bound, RangeBounds};

use safety_base::Level;
use safety_vision::{Region, Threshold};

/// The verdict on whether images have their declared size.
pub const SIZE: &str = "size";

/// Width and height.
pub type Size = (usize, usize);

#[derive(Debug, Default)]
pub struct Code {
    pub stereo: bool,
    /// What runs on each frame, in order, before the rules. A step's index is that of its result.
    pub steps: Vec<(Needs, Step)>,
    /// For each step, the greatest age at which its result is read.
    pub oldest: Vec<usize>,
    pub rules: Vec<Rule>,
    /// How many variables the rules have between them.
    pub locals: usize,
    /// The sizes that the file declares.
    pub sizes: Vec<(Subject, Size)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Input,
    Image(Ref),
}

/// What must be there for something to be computed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// How many earlier frames.
    pub history: usize,
    pub right_eye: bool,
}

impl Needs {
    pub fn and(self, other: Self) -> Self {
        Self {
            history: self.history.max(other.history),
            right_eye: self.right_eye | other.right_eye,
        }
    }
}

/// The result of a step, `age` frames ago.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ref {
    pub step: usize,
    pub age: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Luma {
        right_eye: bool,
    },
    Shrink {
        source: Ref,
        size: usize,
    },
    Histogram {
        source: Ref,
        bins: usize,
    },
    HighPass {
        source: Ref,
        cutoff: f32,
    },
    Components {
        source: Ref,
        threshold: Threshold,
    },
    Patch {
        source: Ref,
        region: Region,
    },
    Change {
        source: Ref,
        reference: Ref,
    },
    /// A number declared outside the rules.
    Value(Num),
    /// For how many frames in a row a condition has held.
    Streak(Num),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub needs: Needs,
    pub body: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Assign {
        local: usize,
        value: Num,
    },
    ForEach {
        local: usize,
        set: Set,
        body: Vec<Action>,
    },
    /// The loop that adds to `counter` each of `places` where two images differ, as one action.
    CountChanges {
        counter: usize,
        places: Draw,
        images: [Ref; 2],
    },
    If {
        condition: Num,
        then: Vec<Action>,
        otherwise: Vec<Action>,
    },
    Case {
        value: Num,
        arms: Vec<Arm>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub interval: (Bound<f64>, Bound<f64>),
    pub level: Level,
}

impl Arm {
    pub fn holds(&self, value: f64) -> bool {
        self.interval.contains(&value)
    }

    pub fn finite_bounds(&self) -> impl Iterator<Item = f64> {
        [self.interval.0, self.interval.1].into_iter().filter_map(|bound| match bound {
            Bound::Included(at) | Bound::Excluded(at) => at.is_finite().then_some(at),
            Bound::Unbounded => None,
        })
    }
}

/// A number, or a condition as 0 or 1. NaN stands for "undefined", and spreads to whatever uses it.
#[derive(Clone, Debug, PartialEq)]
pub enum Num {
    Constant(f64),
    Local(usize),
    /// One of the numbers that a step gave.
    Field(Ref, usize),
    Width(Ref),
    Height(Ref),
    Pixel(Ref, Box<Num>),
    Quantile(Ref, f64),
    Binary(Op, Box<[Num; 2]>),
    Count(Box<Set>),
    /// Combines the elements, starting from the number given if there is one.
    Fold(Op, Option<f64>, Box<Set>),
}

impl Num {
    pub fn pixel_count(image: Ref) -> Self {
        Self::binary(Op::Mul, Self::Width(image), Self::Height(image))
    }

    pub fn binary(op: Op, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Constant(left), Self::Constant(right)) => {
                Self::Constant(op.apply(*left, *right))
            }
            _ => Self::Binary(op, Box::new([left, right])),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    Bins(Ref),
    Random(Draw),
    Subset { local: usize, of: Box<Set>, condition: Num },
}

/// `count` whole numbers from `min` up to, but not including, `max`.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub count: usize,
    pub min: Num,
    pub max: Num,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Distance,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

impl Op {
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            // A settled condition ignores its right side, so that the left can guard it.
            Self::And if a == 0.0 => 0.0,
            Self::Or if a == 1.0 => 1.0,
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Distance => (a - b).abs(),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
            Self::And | Self::Or => b,
        }
    }
}
