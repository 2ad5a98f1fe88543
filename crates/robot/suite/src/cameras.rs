//! Each camera's checks, and the topics that they listen to.

use safety_base::{Feed, Now};
use safety_monitors::Camera;
use safety_wire::{Image, Message};

use crate::{Config, Delivery, Input};

pub(crate) fn sensors(config: &Config, now: Now) -> impl Iterator<Item = (Camera, Vec<Input>)> {
    config.cameras.iter().zip(&config.programs).map(move |((name, camera), program)| {
        let (left, right) = camera.feeds(name);
        let input = |eye: &Feed| Input::new(&eye.topic, Image::TYPE, Delivery::Newest);
        let inputs = [&left].into_iter().chain(&right).map(input).collect();
        (Camera::new(left, right, program, now.mono), inputs)
    })
}
