//! Which profile is in force. One holds only while it keeps being named.

use safety_base::{Checks, Level, Mono, Rejected};
use safety_wire::{Message, Text};

use crate::settings::Settings;

/// Seconds for which one message names a profile.
const TIMEOUT: f64 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Selection {
    /// The newest message's place among the settings, or its unknown name, and when it came.
    newest: Option<(Result<usize, Rejected>, Mono)>,
}

impl Selection {
    pub fn receive(
        &mut self,
        profiles: &[Settings],
        bytes: &[u8],
        now: Mono,
    ) -> Result<(), Rejected> {
        let named = Text::decode(bytes).map_err(Rejected::from).and_then(|Text(name)| {
            let found = profiles.iter().position(|settings| settings.profile == name.trim());
            found.ok_or_else(|| {
                Rejected(format!(
                    "there is no profile {:?}",
                    name.chars().take(64).collect::<String>()
                ))
            })
        });
        self.newest = Some((named.clone(), now));
        named.map(drop)
    }

    /// The place of the settings in force.
    pub fn current(&self, now: Mono) -> usize {
        self.named(now).and_then(|named| named.as_ref().ok().copied()).unwrap_or(0)
    }

    /// Appends its check, whose part is the profile in force.
    pub fn report(&self, profiles: &[Settings], now: Mono, checks: &mut Checks) {
        let (current, unknown) =
            (self.current(now), self.named(now).and_then(|named| named.as_ref().err()));
        let check = checks.push(
            "profile",
            "known",
            Level::Warn.when(unknown.is_some()),
            current as f64,
            (profiles.len() - 1) as f64,
        );
        check.of_part(&profiles[current].profile);
        if let Some(unknown) = unknown {
            check.because(unknown);
        }
    }

    fn named(&self, now: Mono) -> Option<&Result<usize, Rejected>> {
        self.newest.as_ref().filter(|(_, at)| now - *at <= TIMEOUT).map(|(named, _)| named)
    }
}
