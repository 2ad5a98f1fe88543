//! From the bytes of a picture file, or of a `sensor_msgs/CompressedImage`, to a [`Picture`].

use std::fmt::Display;
use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::picture::MAX_PIXELS;
use crate::{Picture, PictureError};

/// Decompresses pictures, and holds the last one's pixels.
#[derive(Debug, Default)]
pub struct Decoder {
    luma: Vec<u8>,
    image: DynamicImage,
}

impl Decoder {
    /// Reads JPEG, PNG, PNM, BMP or TIFF, whichever `data` is. `format` is as in a
    /// `CompressedImage`, and matters only if it starts with the name of a mosaic's encoding.
    pub fn decode(&mut self, format: &str, data: &[u8]) -> Result<Picture<'_>, PictureError> {
        let kind = image::guess_format(data)
            .map_err(|_| failed("it is not JPEG, PNG, PNM, BMP or TIFF"))?;
        let (width, height, encoding, pixels) = if kind == ImageFormat::Jpeg {
            let (width, height) = self.jpeg(data)?;
            (width, height, "mono8", &self.luma[..])
        } else {
            let image = ImageReader::with_format(Cursor::new(data), kind).decode();
            let (image, encoding) = encoded(image.map_err(failed)?);
            self.image = image;
            (self.image.width(), self.image.height(), encoding, self.image.as_bytes())
        };
        // A JPEG has 8 bits, whatever the mosaic had.
        let pattern = format.get(..10).filter(|name| name.starts_with("bayer_"));
        let mosaic = pattern.zip(encoding.strip_prefix("mono"));
        let mosaic = mosaic.map(|(pattern, bits)| format!("{pattern}{bits}"));
        let step = (pixels.len() / height.max(1) as usize) as u32;
        let encoding = mosaic.as_deref().unwrap_or(encoding);
        Picture::new(width, height, step, encoding, cfg!(target_endian = "big"), pixels)
    }

    /// A JPEG holds its luma apart, so its colours need not be decoded.
    fn jpeg(&mut self, data: &[u8]) -> Result<(u32, u32), PictureError> {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::Luma);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(data), options);
        decoder.decode_headers().map_err(failed)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        let (len, width, height) = (width * height, width as u32, height as u32);
        if len as u64 > MAX_PIXELS {
            return Err(PictureError::TooLarge { width, height });
        }
        // What a cut file leaves out must not show the picture before.
        self.luma.clear();
        self.luma.resize(len, 0);
        decoder.decode_into(&mut self.luma).map_err(failed)?;
        Ok((width, height))
    }
}

fn failed(cause: impl Display) -> PictureError {
    PictureError::Compressed(cause.to_string().trim().into())
}

/// The image as a camera would send it, and the name of that encoding.
fn encoded(image: DynamicImage) -> (DynamicImage, &'static str) {
    match image.color() {
        ColorType::L8 => (image, "mono8"),
        ColorType::L16 | ColorType::La16 => (image.into_luma16().into(), "mono16"),
        ColorType::Rgb16 | ColorType::Rgba16 => (image.into_rgb16().into(), "rgb16"),
        _ => (image.into_rgb8().into(), "rgb8"),
    }
}
