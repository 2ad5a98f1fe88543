//! The unrelated crate `autosar-e2e`, set up like one of our links. The benchmark uses it too.

use autosar_e2e::{E2EProfile, E2EStatus};
use autosar_e2e::{profile4 as p4, profile5 as p5, profile6 as p6, profile7 as p7};
use autosar_e2e::{profile8 as p8, profile11 as p11, profile22 as p22};
use safety_e2e::{DataId, IdMode, Layout, Profile};

/// Either end of a link.
pub trait End {
    fn protect(&mut self, message: &mut [u8]);
    /// Whether it is intact.
    fn check(&mut self, message: &[u8]) -> bool;
}

impl<P: E2EProfile> End for P {
    fn protect(&mut self, message: &mut [u8]) {
        E2EProfile::protect(self, message).unwrap();
    }

    fn check(&mut self, message: &[u8]) -> bool {
        use E2EStatus::{Ok, OkSomeLost, Repeated, WrongSequence};
        let status = E2EProfile::check(self, message).unwrap();
        matches!(status, Ok | OkSomeLost | Repeated | WrongSequence)
    }
}

/// For messages of this many bytes. `None` if it lacks the profile.
pub fn peer(layout: &Layout, length: usize) -> Option<Box<dyn End>> {
    let (id, list) = match layout.data_id {
        DataId::Number(id) => (id, [0; 16]),
        DataId::List(list) => (0, list),
    };
    let (offset, bits) = (layout.offset * 8, length * 8);
    macro_rules! end {
        ($profile:ty, $config:path { $($field:ident: $value:expr),* }) => {{
            use $config as Config;
            let config = Config { $($field: $value as _,)* max_delta_counter: 1 };
            Box::new(<$profile>::new(config).unwrap())
        }};
    }
    macro_rules! with_length_field {
        ($profile:ty, $config:path) => {
            end!(
                $profile,
                $config {
                    data_id: id,
                    offset: offset,
                    min_data_length: bits,
                    max_data_length: bits
                }
            )
        };
    }
    Some(match layout.profile {
        Profile::P4 => with_length_field!(p4::Profile4, p4::Profile4Config),
        Profile::P6 => with_length_field!(p6::Profile6, p6::Profile6Config),
        Profile::P7 => with_length_field!(p7::Profile7, p7::Profile7Config),
        Profile::P8 => with_length_field!(p8::Profile8, p8::Profile8Config),
        Profile::P5 => {
            end!(
                p5::Profile5,
                p5::Profile5Config { data_id: id, offset: offset, data_length: bits }
            )
        }
        Profile::P11 => {
            let nibble = layout.id_mode == IdMode::Nibble;
            let config = p11::Profile11Config {
                mode: if nibble {
                    p11::Profile11IdMode::Nibble
                } else {
                    p11::Profile11IdMode::Both
                },
                data_id: id as u16,
                crc_offset: offset as u8,
                counter_offset: layout.counter_bit.unwrap_or(offset + 8) as u8,
                nibble_offset: layout.nibble_bit.unwrap_or(offset + 12) as u8,
                data_length: bits as u8,
                max_delta_counter: 1,
            };
            Box::new(p11::Profile11::new(config).unwrap())
        }
        Profile::P22 => end!(
            p22::Profile22,
            p22::Profile22Config { data_id_list: list, offset: offset, data_length: bits }
        ),
        Profile::P1 | Profile::P2 | Profile::P44 => return None,
    })
}
