//! The five CRCs.

use crc::{Algorithm, Crc, Table};

const LANES: usize = if cfg!(feature = "fast") { 16 } else { 1 };
/// Below this many bytes, the tables are done before SIMD has been set up.
#[cfg(feature = "fast")]
const WORTH_SIMD: usize = 256;

/// SAE J1850's polynomial, without that standard's inversions.
const PLAIN_J1850: Algorithm<u8> =
    Algorithm { init: 0, xorout: 0, check: 0x37, residue: 0, ..crc::CRC_8_SAE_J1850 };

static J1850: Crc<u8, Table<LANES>> = Crc::<u8, Table<LANES>>::new(&PLAIN_J1850);
static H2F: Crc<u8, Table<LANES>> = Crc::<u8, Table<LANES>>::new(&crc::CRC_8_AUTOSAR);
static CCITT: Crc<u16, Table<LANES>> = Crc::<u16, Table<LANES>>::new(&crc::CRC_16_IBM_3740);
static P4: Crc<u32, Table<LANES>> = Crc::<u32, Table<LANES>>::new(&crc::CRC_32_AUTOSAR);
static XZ: Crc<u64, Table<LANES>> = Crc::<u64, Table<LANES>>::new(&crc::CRC_64_XZ);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Checksum {
    J1850,
    H2f,
    Ccitt,
    P4,
    Xz,
}

impl Checksum {
    /// Its size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::J1850 | Self::H2f => 1,
            Self::Ccitt => 2,
            Self::P4 => 4,
            Self::Xz => 8,
        }
    }

    /// The CRC of the parts, one after another.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn of(self, parts: [&[u8]; 3]) -> u64 {
        #[cfg(feature = "fast")]
        if parts.iter().any(|part| part.len() >= WORTH_SIMD)
            && let Some(crc) = self.with_simd(parts)
        {
            return crc;
        }
        macro_rules! with_table {
            ($table:ident) => {{
                let mut digest = $table.digest();
                parts.iter().filter(|part| !part.is_empty()).for_each(|part| digest.update(part));
                digest.finalize()
            }};
        }
        match self {
            Self::J1850 => with_table!(J1850).into(),
            Self::H2f => with_table!(H2F).into(),
            Self::Ccitt => with_table!(CCITT).into(),
            Self::P4 => with_table!(P4).into(),
            Self::Xz => with_table!(XZ),
        }
    }

    #[cfg(feature = "fast")]
    fn with_simd(self, parts: [&[u8]; 3]) -> Option<u64> {
        use crc_fast::{CrcAlgorithm, Digest};
        let algorithm = match self {
            Self::J1850 | Self::H2f => return None,
            Self::Ccitt => CrcAlgorithm::Crc16Ibm3740,
            Self::P4 => CrcAlgorithm::Crc32Autosar,
            Self::Xz => CrcAlgorithm::Crc64Xz,
        };
        let mut digest = Digest::new(algorithm);
        parts.iter().filter(|part| !part.is_empty()).for_each(|part| digest.update(part));
        Some(digest.finalize())
    }
}
