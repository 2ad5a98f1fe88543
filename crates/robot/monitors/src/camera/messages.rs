//! From a camera's messages to what the image kernels read.

use safety_base::{Header, Rejected};
use safety_vision::{Decoder, Distortion, Lens, Picture};
use safety_wire::{CameraInfo, CompressedImage, Image, Message};

/// The picture in an `Image` or, if `compressed`, in a `CompressedImage`.
pub fn read_picture<'m: 'p, 'p>(
    bytes: &'m [u8],
    compressed: bool,
    decoder: &'p mut Decoder,
) -> Result<(Header<'m>, Picture<'p>), Rejected> {
    let (header, picture) = if compressed {
        let CompressedImage { header, format, data } = CompressedImage::decode(bytes)?;
        (header, decoder.decode(format, data))
    } else {
        let Image { header, height, width, encoding, big_endian, step, data } =
            Image::decode(bytes)?;
        (header, Picture::new(width, height, step, encoding, big_endian, data))
    };
    Ok((header, picture.map_err(Rejected::new)?))
}

/// Whether such a message has one of the encodings of a depth image.
pub fn holds_distances(bytes: &[u8], compressed: bool) -> bool {
    let encoding = match compressed {
        true => CompressedImage::decode(bytes).map(|image| image.format),
        false => Image::decode(bytes).map(|image| image.encoding),
    };
    encoding.is_ok_and(|name| {
        name.starts_with("16UC1") || name.starts_with("32FC1") || name.contains("compressedDepth")
    })
}

/// The calibration in a `CameraInfo`, unless it has none or one that cannot be used.
pub(super) fn lens(bytes: &[u8]) -> Result<Option<Lens>, Rejected> {
    let CameraInfo { width, height, model, d, k, r, p, .. } = CameraInfo::decode(bytes)?;
    let distortion = match model {
        "equidistant" | "fisheye" => Distortion::Fisheye([d[0], d[1], d[2], d[3]]),
        "plumb_bob" | "rational_polynomial" | "" => Distortion::Radial(d),
        _ => return Ok(None),
    };
    let is_finite = d.iter().chain(&k).chain(&r).chain(&p).all(|number| number.is_finite());
    let is_calibrated = [k[0], k[4], r[8], p[0], p[5]].iter().all(|&number| number > 0.0);
    let size = (width as usize, height as usize);
    let lens = Lens { size, intrinsics: k, distortion, rotation: r, projection: p };
    Ok((is_finite && is_calibrated).then_some(lens))
}

/// Two calibrations, if they were made together for eyes side by side: only then has one a baseline.
pub(super) fn stereo([left, right]: [Option<Lens>; 2]) -> Option<[Lens; 2]> {
    let (left, right) = (left?, right?);
    (left.size == right.size && left.projection[3] != right.projection[3]).then_some([left, right])
}
