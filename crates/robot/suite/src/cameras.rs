//! Each camera's checks, and the topics that they listen to.

use safety_base::Now;
use safety_monitors::{Camera, CameraSettings};
use safety_wire::{CameraInfo, CompressedImage, Image, Message};

use crate::{Config, Delivery, Input};

pub(crate) fn sensors(config: &Config, now: Now) -> impl Iterator<Item = (Camera, Vec<Input>)> {
    config.cameras.iter().zip(&config.programs).map(move |((name, camera), rules)| {
        let compressed = camera.is_compressed();
        let type_name = if compressed { CompressedImage::TYPE } else { Image::TYPE };
        let eyes = [&camera.left].into_iter().chain(&camera.right);
        let eyes = eyes.map(|topic| Input::new(topic, type_name, Delivery::Newest));
        let infos = camera.info_topics().into_iter().flatten();
        let infos = infos.map(|topic| Input::new(&topic, CameraInfo::TYPE, Delivery::Newest));
        let settings = CameraSettings {
            eyes: camera.feeds(name),
            compressed,
            bits: camera.bits,
            rectified: camera.rectified,
            max_skew: camera.max_skew,
            rules: rules.clone(),
        };
        (Camera::new(settings, now.mono), eyes.chain(infos).collect())
    })
}
