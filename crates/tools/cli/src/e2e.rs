//! `safety e2e`.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use safety_e2e::{DataId, IdMode, Layout, Link, Profile};
use serde_json::json;

use crate::{output, status};

/// Protect or check one message with an end-to-end header, in hex
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Fill in a message's header, and print the message
    Protect(Message),
    /// Say whether a message is intact and this link's; if not, exit with 1
    Check(Message),
}

#[derive(clap::Args)]
struct Message {
    /// 1, 2, 4, 5, 6, 7, 8, 11, 22 or 44
    #[arg(long, value_name = "N")]
    profile: u32,
    /// A number, in hex after 0x; for profiles 2 and 22, the list of 16 bytes in hex
    #[arg(long, value_name = "ID")]
    data_id: String,
    /// For profiles 1 and 11: both, alt, low or nibble
    #[arg(long, value_name = "M", default_value = "both")]
    id_mode: IdMode,
    /// The counter to write (by default a link's first), or to expect (by default any)
    #[arg(long, value_name = "N", value_parser = number)]
    counter: Option<u32>,
    /// Where the header starts
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    offset: usize,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// The whole message, with room for its header; - reads it from stdin
    #[arg(required = true)]
    hex: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (Action::Protect(message) | Action::Check(message)) = &args.action;
    let (link, mut data) = (message.link()?, message.data()?);
    let (is_good, text, document) = if let Action::Protect(_) = args.action {
        let counter = message.counter.unwrap_or(link.profile().first_counter());
        link.protect(&mut data, counter).context("cannot protect this message")?;
        let text = hex::encode(data);
        (true, text.clone(), json!({"hex": text, "counter": counter}))
    } else {
        match check(&link, &data, message.counter) {
            Ok(counter) => {
                (true, format!("ok: counter {counter}"), json!({"ok": true, "counter": counter}))
            }
            Err(why) => (false, format!("bad: {why}"), json!({"ok": false, "fault": why})),
        }
    };
    if message.json { output::json(&document) } else { output::text(text) }?;
    Ok(status(is_good))
}

fn check(link: &Link, data: &[u8], expected: Option<u32>) -> Result<u32, String> {
    let counter = link.verify(data).map_err(|fault| fault.to_string())?;
    match expected {
        Some(other) if other != counter => Err(format!("its counter is {counter}, not {other}")),
        _ => Ok(counter),
    }
}

impl Message {
    fn link(&self) -> Result<Link> {
        let profile = Profile::try_from(self.profile).context("--profile")?;
        let data_id = if profile.has_id_list() {
            let list = bytes(&self.data_id).ok().and_then(|list| list.try_into().ok());
            DataId::List(
                list.with_context(|| format!("--data-id: {profile} takes 16 bytes in hex"))?,
            )
        } else {
            DataId::Number(number(&self.data_id).context("--data-id")?)
        };
        let (id_mode, offset) = (self.id_mode, self.offset);
        Ok(Link::new(Layout { id_mode, offset, ..Layout::new(profile, data_id) })?)
    }

    fn data(&self) -> Result<Vec<u8>> {
        let text = match self.hex.join(" ") {
            text if text == "-" => std::io::read_to_string(std::io::stdin()).context("stdin")?,
            text => text,
        };
        bytes(&text).context("the message")
    }
}

fn number(text: &str) -> Result<u32> {
    let parsed = hex_digits(text).map_or(text.parse(), |digits| u32::from_str_radix(digits, 16));
    parsed.map_err(|_| anyhow!("{text:?} is not a number of 32 bits, in decimal or after 0x"))
}

fn hex_digits(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or(word.strip_prefix("0X"))
}

/// Hex as `candump`, a C array or a packet sniffer writes it.
fn bytes(text: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || ",:\u{feff}".contains(c)) {
        let decoded = hex::decode(hex_digits(word).unwrap_or(word));
        bytes.extend(decoded.map_err(|_| anyhow!("\"{word:.40}\" is not pairs of hex digits"))?);
    }
    Ok(bytes)
}
