//! The types of the language, each with the code that computes it.

use crate::code::{Num, Ref, Set};

/// Each name of a type, and how messages describe that type.
pub const TYPES: [(&str, &str); 12] = [
    ("int", Scalar::Whole.describe()),
    ("uint", Scalar::Whole.describe()),
    ("Point", Scalar::Whole.describe()),
    ("real", Scalar::Real.describe()),
    ("float", Scalar::Real.describe()),
    ("double", Scalar::Real.describe()),
    ("bool", Scalar::Truth.describe()),
    ("Image", IMAGE),
    ("Histogram", HISTOGRAM),
    ("Freq", FREQ.description),
    ("CComp", COMPONENTS.description),
    ("Patch", PATCH.description),
];

pub const IMAGE: &str = "an `Image`";
pub const HISTOGRAM: &str = "a `Histogram`";
pub const PICTURE: &str = "a camera's image";
pub const SET: &str = "a set";

pub const FREQ: Record =
    Record { description: "a `Freq`", kind: Scalar::Real, fields: ["before", "after"] };
pub const COMPONENTS: Record =
    Record { description: "a `CComp`", kind: Scalar::Whole, fields: ["Largest", "Count"] };
pub const PATCH: Record =
    Record { description: "a `Patch`", kind: Scalar::Real, fields: ["mean", "detail"] };

/// The numbers that a kernel gives, in the order in which its step stores them.
pub struct Record {
    pub description: &'static str,
    pub kind: Scalar,
    pub fields: [&'static str; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Whole,
    Real,
    Truth,
}

impl Scalar {
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Whole => "a whole number",
            Self::Real => "a real number",
            Self::Truth => "a condition",
        }
    }

    /// The kind of a sum or product of the two.
    pub fn with(self, other: Self) -> Self {
        if self == other { self } else { Self::Real }
    }
}

#[derive(Clone)]
pub enum Value {
    Scalar(Scalar, Num),
    Stereo,
    Eye {
        right: bool,
    },
    /// A camera's image in its own encoding.
    Picture {
        right: bool,
    },
    Image(Ref),
    Pixels(Ref),
    Histogram(Ref),
    Record(&'static Record, Ref),
    /// Whole numbers, and how many there may be.
    Set(Set, usize),
}

impl Value {
    pub fn whole(number: Num) -> Self {
        Self::Scalar(Scalar::Whole, number)
    }

    /// Its type, in words.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Scalar(kind, _) => kind.describe(),
            Self::Stereo => "a stereo camera",
            Self::Eye { .. } => "a camera",
            Self::Picture { .. } => PICTURE,
            Self::Image(_) => IMAGE,
            Self::Pixels(_) => "an image's pixels",
            Self::Histogram(_) => HISTOGRAM,
            Self::Record(record, _) => record.description,
            Self::Set(..) => SET,
        }
    }

    /// The step that it is a result of.
    pub fn source(&mut self) -> Option<&mut Ref> {
        match self {
            Self::Scalar(_, Num::Field(at, _))
            | Self::Image(at)
            | Self::Pixels(at)
            | Self::Histogram(at)
            | Self::Record(_, at) => Some(at),
            _ => None,
        }
    }
}
