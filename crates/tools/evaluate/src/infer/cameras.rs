//! Which image topics are cameras and pairs, and their section.

use safety_base::Rejected;
use safety_monitors::{holds_distances, read_picture};
use safety_vision::{Decoder, bit_depth};
use safety_wire::{Header, Message};

use super::cast::Cast;
use super::draft::{Draft, quoted};
use super::sensors::{name, sensor};
use super::survey::Stream;
use crate::topics::last_part;

/// How drivers tell a stereo camera's left eye from its right.
const EYES: [(&str, &str); 5] =
    [("left", "right"), ("cam0", "cam1"), ("infra1", "infra2"), ("eye1", "eye2"), ("_l/", "_r/")];

/// Of this many pictures one is looked into, since decompressing them all would double a replay's time.
const SAMPLED: u64 = 8;

/// What an image topic's pictures are like.
#[derive(Debug, Default)]
pub(super) struct Pictures {
    compressed: bool,
    decoder: Decoder,
    read: u64,
    /// The greatest sample, if they have 16 bits.
    greatest: Option<u16>,
}

impl Pictures {
    pub fn new(compressed: bool) -> Self {
        Self { compressed, ..Self::default() }
    }

    /// The message's header, or `None` if it holds distances.
    pub fn add<'m>(&mut self, bytes: &'m [u8]) -> Result<Option<Header<'m>>, Rejected> {
        if holds_distances(bytes, self.compressed) {
            return Ok(None);
        }
        let is_sampled = self.read.is_multiple_of(SAMPLED);
        if is_sampled || !self.compressed {
            let (_, picture) = read_picture(bytes, self.compressed, &mut self.decoder)?;
            self.greatest = self.greatest.max(is_sampled.then(|| picture.greatest()).flatten());
        }
        self.read += 1;
        Ok(Some(Header::decode(bytes)?))
    }
}

pub(super) fn choose<'a>(
    mut streams: Vec<&'a Stream>,
    leave: &mut impl FnMut(&Stream, &str),
) -> Vec<(&'a Stream, Option<&'a Stream>)> {
    let right_of = |left: &Stream, among: &[&'a Stream]| {
        let names = EYES.map(|(l, r)| left.name.replace(l, r));
        let is_alike = |right: &Stream| right.pictures.compressed == left.pictures.compressed;
        among
            .iter()
            .copied()
            .find(|right| right.name != left.name && names.contains(&right.name) && is_alike(right))
    };
    let all = streams.clone();
    let is_raw = |stream: &Stream| last_part(&stream.name) == "image_raw";
    streams.sort_by_cached_key(|s| {
        (right_of(s, &all).is_none(), s.pictures.compressed, !is_raw(s), s.name.len())
    });
    let mut cameras: Vec<(&Stream, Option<&Stream>)> = Vec::new();
    let mut free = streams.clone();
    for stream in streams {
        if free.iter().all(|other| other.name != stream.name) {
            continue;
        }
        let mut eyes = cameras.iter().flat_map(|&(left, right)| [Some(left), right]).flatten();
        // image_proc publishes its versions of a picture beside the driver's, in the same frame.
        let folder = |s: &'a Stream| {
            s.name.trim_end_matches("/compressed").rsplit_once('/').map(|(folder, _)| folder)
        };
        let same = |eye: &&'a Stream| {
            eye.frame == stream.frame && (!eye.frame.is_empty() || folder(eye) == folder(stream))
        };
        if let Some(same) = eyes.find(same) {
            leave(stream, &format!("it is taken to be the same camera as {}", same.name));
        } else {
            let right = right_of(stream, &free);
            free.retain(|other| right.is_none_or(|right| right.name != other.name));
            cameras.push((stream, right));
        }
        free.retain(|other| other.name != stream.name);
    }
    cameras
}

pub(super) fn write(cast: &Cast, draft: &mut Draft) {
    if !cast.cameras.is_empty() {
        draft.section(0, "cameras");
    }
    for &(left, right) in &cast.cameras {
        let kind = if right.is_some() { "stereo" } else { "camera" };
        draft.section(1, &name(kind, left, cast.cameras.len()));
        let role = right.map_or("a camera".into(), |r| format!("a stereo pair with {}", r.name));
        sensor(Some(left), &role, "left", draft);
        right.inspect(|right| draft.set("right", quoted(&right.name)));
        if left.pictures.compressed != left.name.ends_with("/compressed") {
            draft.set("compressed", left.pictures.compressed);
        }
        let greatest = left.pictures.greatest.max(right.and_then(|right| right.pictures.greatest));
        if let Some(greatest) = greatest {
            let bits = bit_depth(greatest);
            draft.assume(format!(
                "the samples on {} use {bits} bits: they reach {greatest}",
                left.name
            ));
            draft.set("bits", bits);
        }
    }
}
