//! A camera's pixels as they arrive, checked once so that no kernel has to.

/// Keeps every pixel count and index within 32 bits, with room to spare.
pub(crate) const MAX_PIXELS: u64 = 1 << 27;

/// Why some bytes are not a picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum PictureError {
    #[error(
        "unknown encoding {0:?}; known are mono, rgb, bgr, rgba, bgra and bayer_* \
         with 8 or 16 bits, 8U and 16U with C1, C3 or C4, yuv422, yuv422_yuy2, uyvy, yuyv, \
         nv12, nv21 and nv24"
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
    #[error("{found} bytes of data are not the planes of a {width}x{height} picture")]
    Planes { found: usize, width: u32, height: u32 },
    #[error("the picture cannot be decompressed: {0}")]
    Compressed(String),
}

/// What the samples of a pixel mean.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Colour {
    /// The only sample is the luma.
    Mono,
    /// One of two bytes is the luma.
    Packed { luma: usize },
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
    pub(crate) depth: Depth,
}

/// How a 16-bit sample becomes a tone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Depth {
    big_endian: bool,
    shift: u32,
    sample_bytes: usize,
}

impl Depth {
    #[inline(always)]
    fn value(self, bytes: [u8; 2]) -> u16 {
        if self.big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    /// Of a sample of 1 or 2 bytes. One beyond the bit depth is white.
    #[inline(always)]
    pub fn tone<const BYTES: usize>(self, sample: &[u8; BYTES]) -> u8 {
        match BYTES {
            1 => sample[0],
            _ => (self.value([sample[0], sample[BYTES - 1]]) >> (self.shift & 15)).min(255) as u8,
        }
    }
}

/// The bit depth that 16-bit samples most likely have, given the greatest of many. Samples too dark
/// to tell are taken to have 12 bits, the most usual depth.
pub fn bit_depth(greatest: u16) -> u32 {
    match greatest {
        512..1024 => 10,
        ..4096 => 12,
        4096..16384 => 14,
        _ => 16,
    }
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
        let (found, needed) = (data.len(), u64::from(width) * pixel_bytes as u64);
        let step = if let Some(rows) = planar_rows(encoding, height as usize) {
            // Drivers disagree on what the step of planes is, and their length settles it.
            if !found.is_multiple_of(rows) || found / rows < width as usize {
                return Err(PictureError::Planes { found, width, height });
            }
            found / rows
        } else if u64::from(step) < needed {
            return Err(PictureError::Step { step, width, needed });
        } else if found as u64 != u64::from(step) * u64::from(height) {
            return Err(PictureError::Length { found, height, step });
        } else {
            step as usize
        };
        Ok(Self {
            width: width as usize,
            height: height as usize,
            step,
            data,
            colour,
            pixel_bytes,
            depth: Depth { big_endian, shift: 8, sample_bytes },
        })
    }

    /// `mono8` rows with no padding.
    pub(crate) fn mono((width, height): (usize, usize), data: &'a [u8]) -> Self {
        let depth = Depth { big_endian: false, shift: 0, sample_bytes: 1 };
        Self { width, height, step: width, data, colour: Colour::Mono, pixel_bytes: 1, depth }
    }

    /// Declares that 16-bit samples use only their lower `bits`, from 8 to 16.
    pub fn with_bits(mut self, bits: u32) -> Self {
        self.depth.shift = bits.clamp(8, 16) - 8;
        self
    }

    /// Whether its samples have 16 bits.
    pub fn is_deep(&self) -> bool {
        self.depth.sample_bytes == 2
    }

    /// The greatest of its colour samples, if they have 16 bits.
    pub fn greatest(&self) -> Option<u16> {
        let rows = (0..self.height).take_while(|_| self.is_deep()).map(|y| self.row(y));
        let pixels = rows.flat_map(|row| row.chunks_exact(self.pixel_bytes));
        let samples = pixels.flat_map(|pixel| pixel.as_chunks().0.iter().take(3));
        samples.map(|&sample| self.depth.value(sample)).max()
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

/// If the encoding is planar, the length of all its planes in rows of luma.
fn planar_rows(encoding: &str, height: usize) -> Option<usize> {
    match encoding {
        "nv12" | "nv21" => Some(height + height.div_ceil(2)),
        "nv24" => Some(3 * height),
        _ => None,
    }
}

/// An encoding's colours, samples per pixel and bytes per sample.
fn layout(encoding: &str) -> Option<(Colour, usize, usize)> {
    let (family, sample_bytes) = match encoding {
        "yuv422" | "uyvy" => return Some((Colour::Packed { luma: 1 }, 2, 1)),
        "yuv422_yuy2" | "yuyv" => return Some((Colour::Packed { luma: 0 }, 2, 1)),
        // The luma is the first plane.
        "nv12" | "nv21" | "nv24" => ("mono", 1),
        // OpenCV's types, in OpenCV's order of colours.
        "8UC1" => ("mono", 1),
        "8UC3" => ("bgr", 1),
        "8UC4" => ("bgra", 1),
        "16UC1" => ("mono", 2),
        "16UC3" => ("bgr", 2),
        "16UC4" => ("bgra", 2),
        _ => match encoding.strip_suffix("16") {
            Some(family) => (family, 2),
            None => (encoding.strip_suffix('8')?, 1),
        },
    };
    let (colour, samples) = match family {
        "mono" => (Colour::Mono, 1),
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
