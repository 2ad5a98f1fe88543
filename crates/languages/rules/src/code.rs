//! A checked program. Names have become indices, every kernel call has become one step that runs
//! once a frame, and `previous` has become the age of a reference.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use safety_base::Level;
use safety_syntax::Span;
use safety_vision::{Gray, Region, Threshold};

/// The verdicts on a file's declared sizes, its input's rate and its output's deadline.
pub const IMPLICIT: [&str; 3] = ["size", "input_rate", "deadline"];
/// The most tiles across or down.
pub const MAX_TILES: usize = 32;

/// Width and height.
pub type Size = (usize, usize);
/// The numbers of a record.
pub type Fields = [f64; 6];

#[derive(Debug, Default)]
pub struct Code {
    pub text: String,
    pub stereo: bool,
    /// The states' names, from the best to the worst. A state is its place here.
    pub states: Vec<Arc<str>>,
    /// What runs on each frame, in order. A step's index is that of its result.
    pub steps: Vec<(Needs, Step)>,
    /// For each step, the greatest age at which its result is read.
    pub oldest: Vec<usize>,
    /// Those that are reported.
    pub rules: Vec<Rule>,
    /// How many variables the rules have between them.
    pub locals: usize,
    /// How many numbers may be being ranked at once.
    pub ranked: usize,
    /// The sizes that the file declares.
    pub sizes: Vec<(Subject, Size)>,
    /// The longest time between inputs, in seconds.
    pub period: Option<f64>,
    /// The longest time from an input to its verdicts.
    pub deadline: Option<f64>,
    pub tests: Vec<Test>,
}

impl Code {
    pub fn level(&self, state: usize) -> Level {
        if state + 1 == self.states.len() { Level::Bad } else { Level::Warn.when(state > 0) }
    }

    /// Which of `IMPLICIT` it has.
    pub fn implicit(&self) -> [bool; 3] {
        [!self.sizes.is_empty(), self.period.is_some(), self.deadline.is_some()]
    }
}

/// Stored pictures, and what must hold after them.
#[derive(Debug)]
pub struct Test {
    /// Of the condition.
    pub span: Span,
    /// For a stereo camera, left and right in turn.
    pub pictures: Vec<Gray>,
    pub condition: Num,
}

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Eye(usize),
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
    StaleRows {
        source: Ref,
        reference: Ref,
    },
    /// Of the left or only eye's samples.
    Noise,
    ImageNoise(Ref),
    Tiles {
        source: Ref,
        size: usize,
    },
    /// With `rectify`, as the calibration would show them.
    Matches {
        source: Ref,
        reference: Ref,
        region: Region,
        rectify: bool,
    },
    Points {
        matches: Ref,
        image: Ref,
        focal: f64,
        baseline: f64,
    },
    /// Whether the pair is known to be rectified, and known not to be.
    Rig,
    /// A number declared outside the rules.
    Value(Num),
    /// For how many frames in a row a condition has held.
    Streak(Num),
    /// In how many of the last frames, or of all, a condition held.
    Count(Num, Option<usize>),
    /// Gives a state, a value and a limit.
    Rule(Vec<Action>),
}

impl Step {
    /// Whether it runs expressions, and no image kernel.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Streak(_) | Self::Count(..) | Self::Rule(_))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub name: String,
    pub hazard: Option<String>,
    pub step: usize,
    /// The ends of its intervals as they are written, for each `case`.
    pub ends: Vec<Vec<(f64, Span)>>,
    /// The ends of its last interval with the best state, and how many such it has.
    pub ok: ([f64; 2], usize),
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
    Yield(Num),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub interval: (Bound<f64>, Bound<f64>),
    pub state: usize,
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
    /// One of the numbers of the record that a local has the index of.
    Item(Ref, usize, usize),
    Width(Ref),
    Height(Ref),
    Pixel(Ref, Box<Num>),
    Quantile(Ref, f64),
    Entropy(Ref),
    /// The element at this share of a set's order.
    Rank(Box<Set>, f64),
    Binary(Op, Box<[Num; 2]>),
    Count(Box<Set>),
    Mean(Box<Set>),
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
    /// The indices of a step's records.
    Items(Ref),
    /// One number of each record that `of` has the index of.
    Field {
        of: Box<Set>,
        at: Ref,
        field: usize,
    },
    Subset {
        local: usize,
        of: Box<Set>,
        condition: Num,
    },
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
    Power,
    Log,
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
            Self::Power => a.powf(b),
            Self::Log => a.log2() / b.log2(),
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
