//! The crate against its rules, other implementations and the C header.

mod c_header;
mod cases;
mod headers;
mod peer;
mod receivers;
mod references;
