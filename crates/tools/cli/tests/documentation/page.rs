//! The parts of a Markdown page that can be checked.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::common::ROOT;

#[derive(Default)]
pub struct Page {
    /// From the top of the repository.
    path: String,
    pub blocks: Vec<Piece>,
    /// Code within sentences and tables.
    pub spans: Vec<Piece>,
    pub links: Vec<Piece>,
    headings: Vec<String>,
}

#[derive(Default)]
pub struct Piece {
    line: usize,
    pub text: String,
    /// What follows a block's fence.
    pub kind: String,
    /// The file that the paragraph before a block ends by naming.
    pub file: Option<String>,
}

impl Page {
    /// The README, and then the others.
    pub fn all() -> Vec<Self> {
        let docs = walkdir::WalkDir::new(format!("{ROOT}/docs")).sort_by_file_name().into_iter();
        let docs = docs.map(|file| file.unwrap().path().strip_prefix(ROOT).unwrap().to_owned());
        let docs = docs.map(|path| path.display().to_string()).filter(|path| path.ends_with(".md"));
        ["README.md".into()].into_iter().chain(docs).map(|path| Self::read(&path)).collect()
    }

    fn read(path: &str) -> Self {
        Self::parse(path, &fs::read_to_string(Path::new(ROOT).join(path)).unwrap())
    }

    pub fn parse(path: &str, source: &str) -> Self {
        let mut page = Self { path: path.into(), ..Self::default() };
        // The text since the start of the latest heading or block.
        let (mut gathered, mut kind) = (String::new(), String::new());
        for (event, place) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
            let before = &source[..place.start];
            let piece = |text: &str| Piece {
                line: before.matches('\n').count() + 1,
                text: text.into(),
                ..Piece::default()
            };
            match event {
                Event::Start(Tag::Heading { .. }) => gathered.clear(),
                Event::Start(Tag::CodeBlock(fence)) => {
                    gathered.clear();
                    if let CodeBlockKind::Fenced(words) = fence {
                        kind = words.to_string();
                    }
                }
                Event::Text(text) => gathered += &text,
                Event::Code(text) => {
                    gathered += &text;
                    page.spans.push(piece(&text));
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(anchor(&gathered)),
                Event::End(TagEnd::CodeBlock) => {
                    let named = before.trim_end().strip_suffix("`:");
                    let file = named.and_then(|text| text.rsplit('`').next());
                    let file = file.filter(|name| Path::new(name).extension().is_some());
                    let (kind, file) = (std::mem::take(&mut kind), file.map(String::from));
                    page.blocks.push(Piece { kind, file, ..piece(&gathered) });
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(piece(&dest_url));
                }
                _ => {}
            }
        }
        page
    }

    /// Where a piece is, for a message.
    pub fn at(&self, piece: &Piece) -> String {
        format!("{}:{}", self.path, piece.line)
    }

    /// Checks that a link's file and heading exist, unless it leaves the repository.
    pub fn resolve(&self, link: &str) -> Result<()> {
        if link.starts_with("https://") {
            return Ok(());
        }
        let (file, heading) = link.split_once('#').unwrap_or((link, ""));
        let own = Path::new(&self.path);
        let path = if file.is_empty() { own.into() } else { own.with_file_name(file) };
        ensure!(Path::new(ROOT).join(&path).exists(), "there is no {file}");
        let has_heading = || Self::read(&path.to_string_lossy()).headings.contains(&heading.into());
        ensure!(heading.is_empty() || has_heading(), "there is no heading for {link}");
        Ok(())
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}
