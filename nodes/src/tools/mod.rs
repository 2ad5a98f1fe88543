//! Programs that look at a running robot for a few seconds and print what they make of it.

pub mod doctor;
pub mod init;
mod visitor;

/// A tool's own arguments, which come before those of ROS.
fn arguments<T: clap::Parser>() -> T {
    T::parse_from(std::env::args_os().take_while(|argument| argument != "--ros-args"))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (1.0..=600.0).contains(seconds));
    seconds.ok_or("give a number from 1 to 600")
}
