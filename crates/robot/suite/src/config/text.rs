//! Reads the text files that people write.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::ConfigError;

/// Reads a text file of at most 1 MiB, which is far more than any configuration or program.
pub fn read(path: &Path) -> Result<String, ConfigError> {
    read_up_to(path, 1)
}

/// Reads a text file in UTF-8 or as its byte order mark says. Any other byte, such as a degree sign
/// in Latin-1, becomes U+FFFD, which is harmless only in a comment.
pub fn read_up_to(path: &Path, mebibytes: u64) -> Result<String, ConfigError> {
    let (mut bytes, most) = (Vec::new(), mebibytes << 20);
    let cause = match File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
    {
        Ok(size) if size as u64 <= most => return Ok(encoding_rs::UTF_8.decode(&bytes).0.into()),
        Ok(_) => format!("it is larger than the limit of {mebibytes} MiB"),
        Err(cause) => cause.to_string(),
    };
    Err(ConfigError(format!("{}: {cause}", path.display())))
}
