//! Image kernels. It knows nothing of rules, messages or time.

mod picture;

pub use crate::picture::{Picture, PictureError};
