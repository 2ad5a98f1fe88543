//! The crate against its rules, other implementations and the C header.

mod cases;
mod headers;
mod peer;
mod receivers;
mod references;
// Tests start in the order of their names, and this one runs two compilers.
mod versus_c;
