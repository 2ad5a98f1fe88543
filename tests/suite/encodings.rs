//! One scene in every encoding, through the camera monitor.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use safety_base::Stamp;
use safety_wire::{CompressedImage, Image, Message, Mode};

use crate::rig::*;
use crate::stereo::ground;

const SIZE: (u32, u32) = (320, 240);
/// Each packed encoding, and its samples: colours, luma, or a filler.
const PACKED: &str = "mono8=y mono16=y 8UC1=y 16UC1=y rgb8=rgb rgb16=rgb bgr8=bgr bgr16=bgr 8UC3=bgr \
    16UC3=bgr rgba8=rgb_ rgba16=rgb_ bgra8=bgr_ bgra16=bgr_ 8UC4=bgr_ 16UC4=bgr_ yuv422=_y uyvy=_y \
    yuyv=y_ yuv422_yuy2=y_ nv12=y nv21=y nv24=y";

/// Red soil, so that a mosaic of it is a strong pattern. `scale` enlarges it until it is blurred.
fn scene(scale: f64, moved: f64) -> RgbImage {
    RgbImage::from_fn(SIZE.0, SIZE.1, |x, y| {
        let tone = ground((f64::from(x) + moved) / scale, f64::from(y) / scale);
        Rgb([1.2, 0.8, 0.4].map(|share| (share * tone) as u8))
    })
}

/// The encoding's step and data. 16-bit samples use `bits`.
fn encode(scene: &RgbImage, encoding: &str, bits: u32) -> (u32, Vec<u8>) {
    let mut packed = PACKED.split(' ').filter_map(|pair| pair.split_once('='));
    let order = packed.find(|(name, _)| *name == encoding).map(|(_, order)| order);
    let mut data = Vec::new();
    for (x, y, &Rgb([r, g, b])) in scene.enumerate_pixels() {
        let luma = (0.299 * f64::from(r) + 0.587 * f64::from(g) + 0.114 * f64::from(b)) as u8;
        let site = || &encoding[6 + (y % 2 * 2 + x % 2) as usize..][..1];
        for name in order.unwrap_or_else(site).chars() {
            let sample = [r, g, b, luma, 128]["rgby_".find(name).unwrap()];
            match encoding.contains("16") {
                true => data.extend((u16::from(sample) << (bits - 8)).to_le_bytes()),
                false => data.push(sample),
            }
        }
    }
    let (len, step) = (data.len(), data.len() as u32 / SIZE.1);
    let planes = [("nv12", len / 2), ("nv21", len / 2), ("nv24", 2 * len)];
    data.extend(
        planes
            .into_iter()
            .filter(|(name, _)| *name == encoding)
            .flat_map(|(_, len)| vec![128; len]),
    );
    (step, data)
}

/// The suite after some seconds of two views of the scene in turn.
fn watch(scenes: &[RgbImage; 2], encoding: &'static str, bits: u32, keys: &str) -> Rig {
    let kind = encoding.rsplit(' ').next().and_then(ImageFormat::from_extension);
    let frames = scenes.each_ref().map(|scene| {
        let Some(kind) = kind else { return encode(scene, encoding, bits) };
        let picture: DynamicImage = match encoding.split_once(';') {
            Some((mosaic, _)) => {
                image::GrayImage::from_vec(SIZE.0, SIZE.1, encode(scene, mosaic, 8).1)
                    .unwrap()
                    .into()
            }
            None => scene.clone().into(),
        };
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, kind).unwrap();
        (0, file.into_inner())
    });
    let topic = if kind.is_some() { "/eye/compressed" } else { "/eye" };
    let mut rig =
        Rig::new(config(&[], &format!("cameras: {{eye: {{left: {topic}, rate: 5, {keys}}}}}")));
    let mut frames = frames.into_iter().cycle();
    rig.feed(topic, 0.2, move |stamp: Stamp| {
        let ((step, data), (width, height), header) = (frames.next()?, SIZE, header(stamp));
        Some(match kind {
            Some(_) => CompressedImage { header, format: encoding, data: &data }.to_bytes(),
            None => Image { header, height, width, encoding, big_endian: false, step, data: &data }
                .to_bytes(),
        })
    });
    rig.command(1.0, 0.0);
    rig.run(3.5);
    rig
}

#[test]
fn every_encoding_gives_the_same_verdicts_and_a_mosaic_is_not_sharpness() {
    let packed = PACKED.split(' ').filter_map(|pair| Some(pair.split_once('=')?.0));
    let mosaics = ["rggb", "grbg", "gbrg", "bggr"]
        .map(|pattern| [8, 16].map(|bits| &*format!("bayer_{pattern}{bits}").leak()));
    let encodings =
        packed.chain(mosaics.concat()).chain(["jpeg", "png", "tiff", "bayer_rggb8; png"]);
    let [sharp, blurred] = [1.0, 2.5].map(|scale| [0.0, 3.0].map(|moved| scene(scale, moved)));
    for encoding in encodings {
        assert_eq!(watch(&sharp, encoding, 16, "").run(1.0), forward(1.0), "{encoding}");
        let rig = watch(&blurred, encoding, 16, "");
        rig.assert_cause(Mode::Slow, "eye.blurred", "out of focus");
    }
}

#[test]
fn twelve_bits_in_sixteen_are_healthy_once_declared() {
    let scenes = [0.0, 3.0].map(|moved| scene(1.0, moved));
    for encoding in ["mono16", "bayer_grbg16"] {
        assert_eq!(watch(&scenes, encoding, 12, "bits: 12").run(1.0), forward(1.0));
        watch(&scenes, encoding, 12, "").assert_cause(Mode::Starting, "eye.black", "set `bits`");
    }
}

#[test]
fn what_cannot_be_decompressed_is_a_named_fault() {
    let mut rig = Rig::new(config(&[], "cameras: {eye: {left: /eye, compressed: true, rate: 10}}"));
    rig.feed("/eye", 0.1, |stamp| {
        Some(
            CompressedImage { header: header(stamp), format: "h264", data: &[0, 0, 1, 9] }
                .to_bytes(),
        )
    });
    rig.run(1.0);
    rig.assert_cause(Mode::Starting, "eye.valid", "cannot be decompressed");
}
