//! Writes a rosbag2 folder: one MCAP file and `metadata.yaml`. The same calls give the same bytes.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use mcap::records::MessageHeader;
use safety_base::Stamp;
use safety_wire::{Message, Range};
use serde_json::{Value, json};

use crate::folder::METADATA;

/// The newest version that Humble reads. Later releases read it too.
const METADATA_VERSION: u32 = 5;

/// A bag that is being written. It is whole only after [`Self::finish`].
pub struct BagWriter {
    path: PathBuf,
    file: mcap::Writer<BufWriter<File>>,
    topics: BTreeMap<u16, Written>,
    span: Option<(Stamp, Stamp)>,
}

/// Names a topic of one [`BagWriter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TopicId(u16);

/// Why a bag could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: String,
}

struct Written {
    metadata: Value,
    messages: u64,
    is_range: bool,
}

impl BagWriter {
    /// Starts `FOLDER/NAME_0.mcap`, where NAME is the folder's. It replaces a file of that name.
    pub fn create(folder: &Path) -> Result<Self, WriteError> {
        let name = folder.file_name().map_or("bag".into(), |name| name.to_string_lossy());
        let path = folder.join(format!("{name}_0.mcap"));
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&path));
        let file = mcap::WriteOptions::new()
            .profile("ros2")
            .library("safety")
            .compression(Some(mcap::Compression::Zstd))
            // The black box must keep up with cameras, whose noise no level packs well.
            .compression_level(1)
            // Threads would make the bytes depend on the machine.
            .compression_threads(0)
            .create(BufWriter::new(file.map_err(|cause| WriteError::new(&path, cause))?))
            .map_err(|cause| WriteError::of_mcap(&path, cause))?;
        Ok(Self { path, file, topics: BTreeMap::new(), span: None })
    }

    /// Declares a topic; declaring it again gives the same id. A user's own type is recorded by its
    /// name alone. `ros2 bag play` keeps a `latched` topic's messages for late subscribers.
    pub fn add_topic(
        &mut self,
        name: &str,
        type_name: &str,
        latched: bool,
    ) -> Result<TopicId, WriteError> {
        let known = safety_wire::schema(type_name).map(|schema| ("ros2msg", schema));
        let (encoding, schema) = known.unwrap_or_default();
        let qos = qos(latched);
        let channel_metadata = [("offered_qos_profiles".into(), qos.clone())].into();
        let id = (self.file.add_schema(type_name, encoding, schema.as_bytes()))
            .and_then(|schema| self.file.add_channel(schema, name, "cdr", &channel_metadata))
            .map_err(|cause| WriteError::of_mcap(&self.path, cause))?;
        let metadata = json!({
            "name": name,
            "type": type_name,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
        });
        let is_range = type_name == Range::TYPE;
        self.topics.entry(id).or_insert(Written { metadata, messages: 0, is_range });
        Ok(TopicId(id))
    }

    /// Appends one CDR-encoded message.
    pub fn write(&mut self, topic: TopicId, time: Stamp, bytes: &[u8]) -> Result<(), WriteError> {
        let Ok(log_time) = u64::try_from(time.0) else {
            return Err(WriteError::new(&self.path, "a log time is before 1970"));
        };
        let header =
            MessageHeader { channel_id: topic.0, sequence: 0, log_time, publish_time: log_time };
        let is_range = self.topics.get(&topic.0).is_some_and(|written| written.is_range);
        let completed = is_range.then(|| Range::with_variance(bytes)).flatten();
        (self.file.write_to_known_channel(&header, completed.as_deref().unwrap_or(bytes)))
            .map_err(|cause| WriteError::of_mcap(&self.path, cause))?;
        self.topics.entry(topic.0).and_modify(|written| written.messages += 1);
        let (first, last) = self.span.unwrap_or((time, time));
        self.span = Some((first.min(time), last.max(time)));
        Ok(())
    }

    /// Writes the summary and `metadata.yaml`.
    pub fn finish(mut self) -> Result<(), WriteError> {
        self.file.finish().map_err(|cause| WriteError::of_mcap(&self.path, cause))?;
        let path = self.path.with_file_name(METADATA);
        let text = serde_saphyr::to_string(&self.metadata());
        (self.file.into_inner().into_inner())
            .map_err(|cause| WriteError::new(&self.path, cause.error()))?;
        let text = text.map_err(|cause| WriteError::new(&path, cause))?;
        fs::write(&path, text).map_err(|cause| WriteError::new(&path, cause))
    }

    fn metadata(&self) -> Value {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let (first, last) = self.span.unwrap_or_default();
        let start = json!({"nanoseconds_since_epoch": first.0});
        let duration = json!({"nanoseconds": last.0 - first.0});
        let count: u64 = self.topics.values().map(|topic| topic.messages).sum();
        let listed =
            |t: &Written| json!({"topic_metadata": t.metadata, "message_count": t.messages});
        json!({"rosbag2_bagfile_information": {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            "duration": duration,
            "starting_time": start,
            "message_count": count,
            "topics_with_message_count": self.topics.values().map(listed).collect::<Value>(),
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file],
            "files": [
                {"path": file, "starting_time": start, "duration": duration, "message_count": count}
            ],
        }})
    }
}

impl WriteError {
    fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }

    /// The `mcap` crate's own words for an I/O error leave out what it was.
    fn of_mcap(path: &Path, cause: mcap::McapError) -> Self {
        Self::new(path, std::error::Error::source(&cause).unwrap_or(&cause))
    }
}

/// A reliable publisher's profile, in the numbers of `rmw`. A span of zero is the default.
fn qos(latched: bool) -> String {
    const TRANSIENT_LOCAL: u8 = 1;
    const VOLATILE: u8 = 2;
    let durability = if latched { TRANSIENT_LOCAL } else { VOLATILE };
    let none = "{sec: 0, nsec: 0}";
    format!(
        "[{{history: 1, depth: 10, reliability: 1, durability: {durability}, deadline: {none}, \
         lifespan: {none}, liveliness: 1, liveliness_lease_duration: {none}, \
         avoid_ros_namespace_conventions: false}}]"
    )
}
