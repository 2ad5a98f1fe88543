//! The types of the language, each with the code that computes it.

use safety_vision::Matcher;

use crate::code::{MAX_TILES, Num, Ref, Set};

/// Each name of a type, and how messages describe that type.
pub const TYPES: [(&str, &str); 18] = [
    ("int", Scalar::Whole.describe()),
    ("uint", Scalar::Whole.describe()),
    ("Point", Scalar::Whole.describe()),
    ("real", Scalar::Real.describe()),
    ("float", Scalar::Real.describe()),
    ("double", Scalar::Real.describe()),
    ("bool", Scalar::Truth.describe()),
    ("State", Scalar::State.describe()),
    ("Image", IMAGE),
    ("Histogram", HISTOGRAM),
    ("Freq", FREQ.description),
    ("CComp", COMPONENTS.description),
    ("Patch", PATCH.description),
    ("Tiles", TILES.description),
    ("Match", MATCHES.item.description),
    ("Matches", MATCHES.description),
    ("Point3D", CLOUD.item.description),
    ("Cloud", CLOUD.description),
];

pub const IMAGE: &str = "an `Image`";
pub const HISTOGRAM: &str = "a `Histogram`";
pub const PICTURE: &str = "a camera's image";
pub const SET: &str = "a set";

pub const FREQ: Record =
    Record { description: "a `Freq`", kind: Scalar::Real, fields: &["before", "after"] };
pub const COMPONENTS: Record =
    Record { description: "a `CComp`", kind: Scalar::Whole, fields: &["Largest", "Count"] };
pub const PATCH: Record = Record {
    description: "a `Patch`",
    kind: Scalar::Real,
    fields: &["mean", "spread", "detail", "sharpness", "x", "y"],
};
const MATCH: Record = Record {
    description: "a `Match`",
    kind: Scalar::Real,
    fields: &["x", "y", "dx", "dy", "length"],
};
const POINT: Record =
    Record { description: "a `Point3D`", kind: Scalar::Real, fields: &["x", "y", "z"] };

pub const TILES: List =
    List { description: "`Tiles`", item: &PATCH, most: MAX_TILES * MAX_TILES, counts: &[] };
pub const MATCHES: List =
    List { description: "`Matches`", item: &MATCH, most: Matcher::MOST, counts: &["sought"] };
pub const CLOUD: List =
    List { description: "a `Cloud`", item: &POINT, most: Matcher::MOST, counts: &[] };

/// The numbers that a kernel gives, in the order in which its step stores them.
pub struct Record {
    pub description: &'static str,
    pub kind: Scalar,
    pub fields: &'static [&'static str],
}

/// The records that a kernel gives.
pub struct List {
    pub description: &'static str,
    pub item: &'static Record,
    pub most: usize,
    /// The whole numbers that it has besides.
    pub counts: &'static [&'static str],
}

/// What a set holds.
#[derive(Clone, Copy)]
pub enum Element {
    Number(Scalar),
    /// Indices of a step's records.
    Record(&'static Record, Ref),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Whole,
    Real,
    Truth,
    State,
}

impl Scalar {
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Whole => "a whole number",
            Self::Real => "a real number",
            Self::Truth => "a condition",
            Self::State => "a state",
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
    List(&'static List, Ref),
    /// The record of a list that a local has the index of.
    Item(&'static Record, Ref, usize),
    /// With how many elements it may have.
    Set(Set, usize, Element),
}

impl Value {
    pub fn whole(number: Num) -> Self {
        Self::Scalar(Scalar::Whole, number)
    }

    /// A list as the set of its records.
    pub fn listed(self) -> Self {
        match self {
            Self::List(list, at) => {
                Self::Set(Set::Items(at), list.most, Element::Record(list.item, at))
            }
            other => other,
        }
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
            Self::Record(record, _) | Self::Item(record, ..) => record.description,
            Self::List(list, _) => list.description,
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
            | Self::List(_, at)
            | Self::Item(_, at, _)
            | Self::Record(_, at) => Some(at),
            _ => None,
        }
    }
}
