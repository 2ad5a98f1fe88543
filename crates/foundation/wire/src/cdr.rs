//! Plain CDR, as ROS 2 puts it on the wire and in bags.

use std::fmt::Display;

use safety_base::Rejected;

/// The encapsulation header's length. Alignment counts from its end.
const ENCAPSULATION: usize = 4;

/// A message type with one CDR form.
pub trait Message<'a>: Sized {
    /// Its ROS name, such as `std_msgs/msg/Bool`.
    const TYPE: &'static str;

    /// Reads its fields.
    fn read(reader: &mut Reader<'a>) -> Result<Self, Malformed>;

    /// Writes its fields.
    fn write(&self, writer: &mut Writer<'_>);

    /// Reads a whole message.
    fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        Self::read(&mut Reader::new(bytes)?)
    }

    /// Replaces the buffer's contents with the whole message.
    fn encode<'b>(&self, buffer: &'b mut Vec<u8>) -> &'b [u8] {
        self.write(&mut Writer::new(buffer));
        buffer
    }

    /// The whole message in a new buffer.
    fn to_bytes(&self) -> Vec<u8> {
        let mut buffer = Vec::new();
        self.encode(&mut buffer);
        buffer
    }
}

/// Why bytes are not a usable message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

impl Malformed {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

impl From<Malformed> for Rejected {
    fn from(error: Malformed) -> Self {
        Self(error.0)
    }
}

/// Reads fields in order, lending strings and byte arrays from the input.
#[derive(Debug)]
pub struct Reader<'a> {
    body: &'a [u8],
    at: usize,
    big_endian: bool,
}

/// Writes fields in order, little-endian and with zeroed padding.
#[derive(Debug)]
pub struct Writer<'a> {
    buffer: &'a mut Vec<u8>,
    body: usize,
}

macro_rules! numbers {
    ($($number:ident),*) => {
        impl Reader<'_> {$(
            #[doc = concat!("Reads a `", stringify!($number), "`.")]
            pub fn $number(&mut self) -> Result<$number, Malformed> {
                let mut bytes = [0; size_of::<$number>()];
                self.at = self.at.next_multiple_of(bytes.len());
                bytes.copy_from_slice(self.take(size_of::<$number>())?);
                let from = if self.big_endian { $number::from_be_bytes } else { $number::from_le_bytes };
                Ok(from(bytes))
            }
        )*}

        impl Writer<'_> {$(
            #[doc = concat!("Writes a `", stringify!($number), "`.")]
            pub fn $number(&mut self, value: $number) -> &mut Self {
                let padded = (self.buffer.len() - self.body).next_multiple_of(size_of::<$number>());
                self.buffer.resize(self.body + padded, 0);
                self.buffer.extend_from_slice(&value.to_le_bytes());
                self
            }
        )*}
    };
}

numbers!(u8, i32, u32, i64, f32, f64);

impl<'a> Reader<'a> {
    /// Starts after the encapsulation header.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Malformed> {
        match bytes {
            [0, order @ (0 | 1), _, _, body @ ..] => {
                Ok(Self { body, at: 0, big_endian: *order == 0 })
            }
            _ => Err(Malformed::new("it does not start with a plain CDR header")),
        }
    }

    /// Whether numbers are big-endian.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// How many bytes are unread.
    pub fn remaining(&self) -> usize {
        self.body.len().saturating_sub(self.at)
    }

    /// Reads a `bool`.
    pub fn bool(&mut self) -> Result<bool, Malformed> {
        Ok(self.u8()? != 0)
    }

    /// Reads `N` values of `float64`.
    pub(crate) fn f64s<const N: usize>(&mut self) -> Result<[f64; N], Malformed> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.f64()?;
        }
        Ok(values)
    }

    /// Lends a sequence whose items take `size` bytes, at most 4.
    pub fn sequence(&mut self, size: usize) -> Result<&'a [u8], Malformed> {
        let count = self.u32()? as usize;
        self.take(count.saturating_mul(size))
    }

    /// Lends `count` numbers of `size` bytes each.
    pub(crate) fn numbers(&mut self, size: usize, count: usize) -> Result<&'a [u8], Malformed> {
        self.at = self.at.next_multiple_of(size);
        self.take(count.saturating_mul(size))
    }

    /// Lends a sequence whose items start `stride` bytes apart and end in one byte of padding. The
    /// last item has no padding, so all are lent from one byte early.
    pub(crate) fn padded_sequence(&mut self, stride: usize) -> Result<&'a [u8], Malformed> {
        let count = self.u32()? as usize;
        self.at -= 1;
        self.take(count.saturating_mul(stride))
    }

    /// Lends a string, up to its first NUL.
    pub fn str(&mut self) -> Result<&'a str, Malformed> {
        let text = self.sequence(1)?.split(|&byte| byte == 0).next().unwrap_or_default();
        std::str::from_utf8(text).map_err(|_| {
            Malformed(format!("the string before byte {} is not UTF-8", self.at + ENCAPSULATION))
        })
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        let Some(bytes) = self.body.get(self.at..self.at.saturating_add(count)) else {
            return Err(Malformed(format!(
                "it ends at byte {}, within the {count} bytes of a field at byte {}",
                self.body.len() + ENCAPSULATION,
                self.at + ENCAPSULATION
            )));
        };
        self.at += count;
        Ok(bytes)
    }
}

impl<'a> Writer<'a> {
    /// Starts a message in place of the buffer's contents.
    pub fn new(buffer: &'a mut Vec<u8>) -> Self {
        buffer.clear();
        Self::append(buffer)
    }

    /// Starts a message after the buffer's contents.
    pub fn append(buffer: &'a mut Vec<u8>) -> Self {
        buffer.extend_from_slice(&[0, 1, 0, 0]);
        Self { body: buffer.len(), buffer }
    }

    /// Writes a `bool`.
    pub fn bool(&mut self, value: bool) -> &mut Self {
        self.u8(value.into())
    }

    /// Writes values of `float64` with no length before them.
    pub fn f64s(&mut self, values: &[f64]) -> &mut Self {
        values.iter().fold(self, |writer, &value| writer.f64(value))
    }

    /// Writes numbers that are `size` bytes wide and little-endian already.
    pub(crate) fn aligned(&mut self, size: usize, numbers: &[u8]) {
        self.buffer.resize(self.body + self.size().next_multiple_of(size), 0);
        self.buffer.extend_from_slice(numbers);
    }

    /// How many bytes follow the encapsulation header.
    pub(crate) fn size(&self) -> usize {
        self.buffer.len() - self.body
    }

    /// Writes a sequence's length.
    pub fn count(&mut self, count: usize) -> &mut Self {
        self.u32(count as u32)
    }

    /// Writes a sequence of bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).buffer.extend_from_slice(bytes);
        self
    }

    /// Writes a string. A NUL, which ROS cannot carry, becomes a space.
    pub fn str(&mut self, text: &str) -> &mut Self {
        let cleaned = text.bytes().map(|byte| if byte == 0 { b' ' } else { byte });
        self.count(text.len() + 1).buffer.extend(cleaned.chain([0]));
        self
    }
}
