//! A message from any sensor that measures distances.

use serde::Deserialize;

use crate::{Cloud, Header, Malformed, Message, Range, Scan};

/// A distance sensor's message type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LidarKind {
    /// `LaserScan`.
    Scan,
    /// `PointCloud2`.
    Cloud,
    /// Livox's `CustomMsg`.
    Livox,
    /// `Range`.
    Range,
}

/// One sweep, as beams in a plane or as points.
#[derive(Clone, Copy, Debug)]
pub enum Sweep<'a> {
    /// From a scanner or a ranger.
    Scan(Scan<'a>),
    /// From a 3D lidar or a depth camera.
    Cloud(Cloud<'a>),
}

impl LidarKind {
    /// Whether it gives points in space.
    pub const fn is_cloud(self) -> bool {
        matches!(self, Self::Cloud | Self::Livox)
    }

    /// Its ROS name.
    pub const fn type_name(self) -> &'static str {
        match self {
            Self::Scan => Scan::TYPE,
            Self::Cloud => Cloud::TYPE,
            Self::Livox => Cloud::LIVOX,
            Self::Range => Range::TYPE,
        }
    }

    /// Reads a whole message of this type. `ranges` is scratch space.
    pub fn decode<'a>(
        self,
        bytes: &'a [u8],
        ranges: &'a mut Vec<f32>,
    ) -> Result<Sweep<'a>, Malformed> {
        Ok(match self {
            Self::Scan => Sweep::Scan(Scan::decode(bytes)?),
            Self::Cloud => Sweep::Cloud(Cloud::decode(bytes)?),
            Self::Livox => Sweep::Cloud(Cloud::from_livox(bytes)?),
            Self::Range => Sweep::Scan(Range::decode(bytes)?.to_scan(ranges)),
        })
    }
}

impl<'a> Sweep<'a> {
    /// Its time and frame.
    pub fn header(&self) -> Header<'a> {
        match self {
            Self::Scan(scan) => scan.header,
            Self::Cloud(cloud) => cloud.header,
        }
    }
}
