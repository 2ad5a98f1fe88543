//! Decompression of chunks, messages and whole files, each within a limit.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use zstd::zstd_safe::{self, DCtx, ResetDirective};

use crate::block::{LARGEST_BLOCK, bounded};

/// No CDR message starts like this.
pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// For a file's chunks or a bag's messages together. A simulator's blank pictures stay within it.
pub(crate) const IN_MEMORY: Growth = Growth { free: 1 << 30, ratio: 10_000 };
/// For a file that is compressed as a whole, and so would fill the disk.
const ON_DISK: Growth = Growth { free: 256 << 20, ratio: 1000 };

/// How far packed data may grow: `free` bytes, and `ratio` more for each packed byte.
#[derive(Clone, Copy)]
pub(crate) struct Growth {
    free: u64,
    ratio: u64,
}

/// What a chunk's header says of its bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    pub compression: Compression,
    /// Unpacked. It is not known of a chunk that is cut short.
    pub size: Option<u64>,
    /// Zero if there is none.
    pub crc: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    None,
    Zstd,
    Lz4,
    Bz2,
    Unknown,
}

/// Keeps its buffer and tables from one use to the next.
#[derive(Default)]
pub(crate) struct Unpacker {
    packed: Vec<u8>,
    zstd: DCtx<'static>,
}

/// Where and why a compressed file did not unpack to its end.
#[derive(Debug)]
pub(crate) struct Cut {
    unpacked: u64,
    cause: io::Error,
}

impl Cut {
    /// rosbag2 never ends the frame of a file whose size is a multiple of 128 KiB, so a missing end
    /// is no damage if what came before it is whole.
    pub fn note(&self, is_whole: bool) -> Option<String> {
        let Self { unpacked, cause } = self;
        let is_harmless = is_whole && cause.kind() == io::ErrorKind::UnexpectedEof;
        (!is_harmless).then(|| format!("it unpacks only to byte {unpacked}: {cause}"))
    }
}

impl Growth {
    pub fn check(self, packed: u64, unpacked: u64) -> io::Result<()> {
        let Self { free, ratio } = self;
        if unpacked > packed.saturating_mul(ratio).saturating_add(free) {
            return Err(io::Error::other(format!(
                "{packed} bytes unpack to {unpacked} or more; the limit is {} MiB and {ratio} \
                 times the packed size",
                free >> 20
            )));
        }
        Ok(())
    }
}

impl Compression {
    pub fn named(name: &[u8]) -> Self {
        match name {
            b"" | b"none" => Self::None,
            b"zstd" => Self::Zstd,
            b"lz4" => Self::Lz4,
            b"bz2" => Self::Bz2,
            _ => Self::Unknown,
        }
    }
}

impl Unpacker {
    /// Replaces `into` with the bytes at `place`, unpacked. Of a chunk that is cut short, what came
    /// before the cut is kept.
    pub fn block(
        &mut self,
        file: &File,
        place: &Range<u64>,
        packing: Option<Packing>,
        into: &mut Vec<u8>,
    ) -> io::Result<()> {
        let Some(Packing { compression, size, crc }) = packing else {
            return read(file, place, into);
        };
        let most = size.map_or(Ok(LARGEST_BLOCK), bounded)?;
        let is_plain = compression == Compression::None;
        read(file, place, if is_plain { into } else { &mut self.packed })?;
        let packed = &self.packed[..];
        let unpacked = match compression {
            Compression::None => Ok(()),
            // In one call, zstd needs no window of its own to copy from.
            Compression::Zstd if size.is_some() => {
                into.resize(most, 0);
                let size = self.zstd.decompress(&mut into[..], packed).map_err(zstd_error)?;
                into.truncate(size);
                Ok(())
            }
            Compression::Zstd => drain(stream(&mut self.zstd, packed)?, most, into),
            Compression::Lz4 => drain(lz4::Decoder::new(packed)?, most, into),
            Compression::Bz2 => drain(bzip2::bufread::BzDecoder::new(packed), most, into),
            Compression::Unknown => {
                return Err(io::Error::other("the chunk's compression is not zstd, lz4 or bz2"));
            }
        };
        let Some(size) = size else { return Ok(()) };
        unpacked?;
        if into.len() as u64 != size {
            return Err(io::Error::other("the chunk is not of the size that it states"));
        }
        if crc != 0 && crc != crc32fast::hash(into) {
            return Err(io::Error::other("the chunk's checksum is wrong"));
        }
        Ok(())
    }

    /// Replaces `into` with a message that was compressed by itself.
    pub fn message(&mut self, packed: &[u8], into: &mut Vec<u8>) -> io::Result<()> {
        into.clear();
        if let Ok(Some(size)) = zstd_safe::get_frame_content_size(packed) {
            bounded(size)?;
        }
        drain(stream(&mut self.zstd, packed)?, LARGEST_BLOCK, into)
    }
}

/// Unpacks a file that was compressed as a whole. If that ends early it says why, and what came
/// before is kept.
pub(crate) fn whole_file(from: &File, mut into: &File) -> io::Result<Option<Cut>> {
    let mut decoder = zstd::Decoder::with_buffer(BufReader::with_capacity(1 << 17, from))?;
    let (mut buffer, mut unpacked) = (vec![0; 1 << 17], 0);
    loop {
        match decoder.read(&mut buffer) {
            Ok(0) => return Ok(None),
            Ok(size) => {
                unpacked += size as u64;
                ON_DISK.check(decoder.get_mut().stream_position()?, unpacked)?;
                into.write_all(&buffer[..size])?;
            }
            Err(cause) if unpacked == 0 => return Err(cause),
            Err(cause) => return Ok(Some(Cut { unpacked, cause })),
        }
    }
}

fn read(mut file: &File, place: &Range<u64>, into: &mut Vec<u8>) -> io::Result<()> {
    // Only what the buffer grows by is filled with zeros.
    into.resize(bounded(place.end - place.start)?, 0);
    file.seek(SeekFrom::Start(place.start))?;
    file.read_exact(into)
}

fn stream(context: &mut DCtx<'static>, packed: &[u8]) -> io::Result<impl Read> {
    context.reset(ResetDirective::SessionOnly).map_err(zstd_error)?;
    Ok(zstd::Decoder::with_context(packed, context))
}

/// Replaces `into` with all that `reader` gives. After an error it keeps what came before.
fn drain(reader: impl Read, most: usize, into: &mut Vec<u8>) -> io::Result<()> {
    into.clear();
    if reader.take(most as u64 + 1).read_to_end(into)? > most {
        return Err(io::Error::other(format!("it unpacks to over {most} bytes")));
    }
    Ok(())
}

fn zstd_error(code: zstd_safe::ErrorCode) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}
