//! Tests of each step from a message to obstacles and clear space.

mod labelled;
mod returns;
mod track;
mod view;
