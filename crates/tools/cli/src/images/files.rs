//! Finds and reads picture files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use image::ImageFormat;
use safety_vision::{Decoder, Picture, bit_depth};
use walkdir::WalkDir;

/// What a picture file does not say about itself.
#[derive(clap::Args, Clone)]
pub struct Samples {
    /// How many bits 16-bit samples use [default: the fewest of 10, 12, 14 and 16 that hold them]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(8..=16))]
    bits: Option<u32>,
    /// Grey files hold a raw mosaic with this pattern
    #[arg(long, value_name = "PATTERN", value_parser = ["rggb", "grbg", "gbrg", "bggr"])]
    bayer: Option<String>,
}

/// A picture file. One that was found in a folder comes with that folder, since each folder is a
/// sequence of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Found {
    pub file: PathBuf,
    pub folder: Option<PathBuf>,
}

/// The pictures in name order. What could not be searched is added to `errors`.
pub fn find(paths: &[PathBuf], errors: &mut Vec<String>) -> Vec<Found> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(Found { file: path.clone(), folder: None });
            continue;
        }
        let before = files.len();
        // Hidden files include the `._name.jpg` that macOS leaves beside pictures.
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !hidden(entry.file_name()))
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_picture(entry.path()) => {
                    let folder = entry.path().parent().map(Path::to_owned);
                    files.push(Found { file: entry.into_path(), folder });
                }
                Ok(_) => {}
                Err(error) => errors.push(error.to_string()),
            }
        }
        if files.len() == before {
            errors.push(format!("{} holds no PNG, JPEG, PNM, BMP or TIFF file", path.display()));
        }
    }
    files.sort();
    files
}

pub fn is_picture(file: &Path) -> bool {
    ImageFormat::from_path(file).is_ok_and(|format| format.reading_enabled())
}

/// The bit depth of one camera's pictures, as declared or as far as they have shown it.
pub struct Depth {
    declared: Option<u32>,
    greatest: Option<u16>,
}

impl Depth {
    pub fn new(samples: &Samples) -> Self {
        Self { declared: samples.bits, greatest: None }
    }

    /// `picture` at that depth.
    pub fn apply<'a>(&mut self, picture: Picture<'a>) -> Picture<'a> {
        if self.declared.is_none() {
            self.greatest = self.greatest.max(picture.greatest());
        }
        self.declared.or(self.assumed()).map_or(picture, |bits| picture.with_bits(bits))
    }

    /// The depth that is not declared, if it matters.
    pub fn assumed(&self) -> Option<u32> {
        self.greatest.map(bit_depth)
    }
}

/// Reads one eye's files.
pub struct Reader {
    decoder: Decoder,
    format: String,
    pub depth: Depth,
}

impl Reader {
    pub fn new(samples: &Samples) -> Self {
        let format = samples.bayer.as_ref().map(|pattern| format!("bayer_{pattern}"));
        Self {
            decoder: Decoder::default(),
            format: format.unwrap_or_default(),
            depth: Depth::new(samples),
        }
    }

    pub fn read(&mut self, file: &Path) -> Result<Picture<'_>, String> {
        let decoder = &mut self.decoder;
        let picture = bytes(file).and_then(|bytes| Ok(decoder.decode(&self.format, &bytes)?));
        let picture =
            picture.map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        Ok(self.depth.apply(picture))
    }
}

fn bytes(file: &Path) -> anyhow::Result<Vec<u8>> {
    if !fs::metadata(file)?.is_file() {
        bail!("it is not a file");
    }
    Ok(fs::read(file)?)
}
