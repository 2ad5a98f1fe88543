//! A camera's pixels as they arrive, checked once so that no kernel has to.

/// Keeps every pixel count and index within 32 bits, with room to spare.
const MAX_PIXELS: u64 = 1 << 27;

/// Why some bytes are not a picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum PictureError {
    #[error(
        "unknown encoding {0:?}; known are mono, rgb, bgr, rgba, bgra and bayer_* \
         with 8 or 16 bits, 8UC1, 8UC3, 8UC4, yuv422, yuv422_yuy2, uyvy and yuyv"
    )]
    Encoding(String),
    #[error("a {width}x{height} picture is too small")]
    TooSmall { width: u32, height: u32 },
    #[error("a {width}x{height} picture has more than {MAX_PIXELS} pixels")]
    TooLarge { width: u32, height: u32 },
    #[error("the step is {step} bytes, but a row of {width} pixels takes {needed}")]
    Step { step: u32, width: u32, needed: u64 },
    #[error("there are {found} bytes of data, but {height} rows of {step} bytes are declared")]
    Length { found: usize, height: u32, step: u32 },
}

/// What the samples of a pixel mean.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Colour {
    /// One of the samples is the luma.
    Luma { sample: usize },
    /// Green is the second sample, and red the first or third.
    Rgb { red: usize },
    /// A mosaic, with red at this place of each 2x2 cell.
    Bayer { red_x: usize, red_y: usize },
}

/// Borrowed pixels in one of the encodings of `sensor_msgs/Image`.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    width: usize,
    height: usize,
    step: usize,
    data: &'a [u8],
    pub(crate) colour: Colour,
    pub(crate) pixel_bytes: usize,
    /// Where a sample's most significant byte is.
    pub(crate) high_byte: usize,
}

impl<'a> Picture<'a> {
    /// Checks that the encoding is known and that the sizes agree with each other.
    pub fn new(
        width: u32,
        height: u32,
        step: u32,
        encoding: &str,
        big_endian: bool,
        data: &'a [u8],
    ) -> Result<Self, PictureError> {
        let (colour, samples, sample_bytes) = layout(encoding)
            .ok_or_else(|| PictureError::Encoding(encoding.chars().take(40).collect()))?;
        let pixel_bytes = samples * sample_bytes;
        let least = if matches!(colour, Colour::Bayer { .. }) { 2 } else { 1 };
        if width.min(height) < least {
            return Err(PictureError::TooSmall { width, height });
        }
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(PictureError::TooLarge { width, height });
        }
        let needed = u64::from(width) * pixel_bytes as u64;
        if u64::from(step) < needed {
            return Err(PictureError::Step { step, width, needed });
        }
        if data.len() as u64 != u64::from(step) * u64::from(height) {
            return Err(PictureError::Length { found: data.len(), height, step });
        }
        Ok(Self {
            width: width as usize,
            height: height as usize,
            step: step as usize,
            data,
            colour,
            pixel_bytes,
            high_byte: if big_endian { 0 } else { sample_bytes - 1 },
        })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// One row, without its padding.
    pub(crate) fn row(&self, y: usize) -> &'a [u8] {
        &self.data[y * self.step..][..self.width * self.pixel_bytes]
    }
}

/// An encoding's colours, samples per pixel and bytes per sample.
fn layout(encoding: &str) -> Option<(Colour, usize, usize)> {
    let (family, sample_bytes) = match encoding {
        "yuv422" | "uyvy" => return Some((Colour::Luma { sample: 1 }, 2, 1)),
        "yuv422_yuy2" | "yuyv" => return Some((Colour::Luma { sample: 0 }, 2, 1)),
        // OpenCV's types, in OpenCV's order of colours.
        "8UC1" => ("mono", 1),
        "8UC3" => ("bgr", 1),
        "8UC4" => ("bgra", 1),
        _ => match encoding.strip_suffix("16") {
            Some(family) => (family, 2),
            None => (encoding.strip_suffix('8')?, 1),
        },
    };
    let (colour, samples) = match family {
        "mono" => (Colour::Luma { sample: 0 }, 1),
        "rgb" => (Colour::Rgb { red: 0 }, 3),
        "bgr" => (Colour::Rgb { red: 2 }, 3),
        "rgba" => (Colour::Rgb { red: 0 }, 4),
        "bgra" => (Colour::Rgb { red: 2 }, 4),
        "bayer_rggb" => (Colour::Bayer { red_x: 0, red_y: 0 }, 1),
        "bayer_grbg" => (Colour::Bayer { red_x: 1, red_y: 0 }, 1),
        "bayer_gbrg" => (Colour::Bayer { red_x: 0, red_y: 1 }, 1),
        "bayer_bggr" => (Colour::Bayer { red_x: 1, red_y: 1 }, 1),
        _ => return None,
    };
    Some((colour, samples, sample_bytes))
}
