//! Image kernels, which choose their SIMD instructions at run time. It knows nothing of rules,
//! messages or time.
//!
//! A [`Picture`] becomes a [`Gray`] image, and every other kernel reads those. Each kernel owns its
//! buffers and allocates only when the picture's size changes.
//!
//! Functions that take a `Simd` token are `#[inline(always)]`: only code inlined into `dispatch!`
//! is compiled for the instructions that it selects.

mod components;
mod decode;
mod fft;
mod gray;
mod high_pass;
mod histogram;
mod lags;
mod lens;
mod luma;
mod matcher;
mod noise;
mod patch;
mod picture;
mod shrink;
#[cfg(test)]
mod tests;
mod track;

pub use crate::components::{Blobs, Components, Threshold};
pub use crate::decode::Decoder;
pub use crate::gray::Gray;
pub use crate::high_pass::{Energy, HighPass};
pub use crate::histogram::histogram;
pub use crate::lens::{Distortion, Lens};
pub use crate::matcher::{Match, Matcher};
pub use crate::noise::noise;
pub use crate::patch::{Patch, Patches, Region};
pub use crate::picture::{Picture, PictureError, bit_depth};
pub use crate::shrink::Shrinker;

/// The best instructions that this processor has.
#[cfg(not(test))]
fn level() -> fearless_simd::Level {
    fearless_simd::Level::new()
}

#[cfg(test)]
use crate::tests::level;
