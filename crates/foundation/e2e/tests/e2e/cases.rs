//! Random links and messages.

use fastrand::Rng;
use safety_e2e::{DataId, IdMode, Layout, Link, Profile};

pub struct Case {
    pub layout: Layout,
    pub link: Link,
    pub counter: u32,
    /// Before it is protected.
    pub message: Vec<u8>,
}

impl Case {
    /// Any ID mode, offset and counter, and up to `longest` bytes.
    pub fn new(profile: Profile, longest: usize, rng: &mut Rng) -> Self {
        let modes: &[IdMode] = match profile {
            Profile::P1 => &[IdMode::Both, IdMode::Alt, IdMode::Low, IdMode::Nibble],
            Profile::P11 => &[IdMode::Both, IdMode::Nibble],
            _ => &[IdMode::Both],
        };
        let id_mode = modes[rng.usize(..modes.len())];
        let data_id = match profile.header() {
            _ if profile.has_id_list() => DataId::List(rng.u128(..).to_le_bytes()),
            _ if id_mode == IdMode::Nibble => DataId::Number(rng.u32(..0x1000)),
            ..12 => DataId::Number(rng.u16(..).into()),
            _ => DataId::Number(rng.u32(..)),
        };
        let length = rng.usize(profile.header()..=longest.min(profile.longest()));
        let room = if profile == Profile::P2 { 0 } else { length - profile.header() };
        let layout =
            Layout { id_mode, offset: rng.usize(..=room), ..Layout::new(profile, data_id) };
        let last = profile.last_counter();
        Self {
            layout,
            link: Link::new(layout).unwrap(),
            counter: if rng.u8(..4) == 0 { last } else { rng.u32(..=last) },
            message: (0..length).map(|_| rng.u8(..)).collect(),
        }
    }

    pub fn protected(&self) -> Vec<u8> {
        let mut message = self.message.clone();
        self.link.protect(&mut message, self.counter).unwrap();
        message
    }
}

/// So many cases of each profile.
pub fn cases(count: usize, longest: usize) -> impl Iterator<Item = Case> {
    let mut rng = Rng::with_seed(7);
    let profiles = Profile::ALL.into_iter().cycle().take(count * Profile::ALL.len());
    profiles.map(move |profile| Case::new(profile, longest, &mut rng))
}
