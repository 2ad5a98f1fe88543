//! The footprint, and the ground that it sweeps. Nothing here knows a sensor or a time.

pub(crate) mod fan;
pub(crate) mod footprint;
pub(crate) mod path;
pub(crate) mod polygon;
#[cfg(test)]
mod tests;
