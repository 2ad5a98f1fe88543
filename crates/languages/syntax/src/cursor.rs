//! The steps of a parser that descends recursively.

use crate::{Diagnostic, Kind, Span, Token};

/// What a rule of a grammar gives.
pub type Parsed<T> = Result<T, Diagnostic>;

/// A place among tokens.
#[derive(Debug)]
pub struct Cursor<'a> {
    /// The last one is `End`.
    pub tokens: Vec<Token<'a>>,
    /// The place of the next one.
    pub at: usize,
    /// How deeply the parser has descended.
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    /// Before the first of `tokens`.
    pub fn new(tokens: Vec<Token<'a>>) -> Self {
        Self { tokens, at: 0, depth: 0 }
    }
}

/// A language's parser, which gets these steps for its cursor.
pub trait Parse<'a>: Sized {
    /// Keeps every recursion over the tree far from the end of a thread's stack.
    const DEEPEST: usize;

    /// Where it is.
    fn cursor(&self) -> &Cursor<'a>;

    /// The same, to move it.
    fn cursor_mut(&mut self) -> &mut Cursor<'a>;

    /// The next token, or one further ahead.
    fn peek(&self, ahead: usize) -> Token<'a> {
        let Cursor { tokens, at, .. } = self.cursor();
        tokens[(at + ahead).min(tokens.len() - 1)]
    }

    /// Takes the next token, unless that is the end.
    fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.cursor_mut().at += usize::from(token.kind != Kind::End);
        token
    }

    /// Where the token before the next is.
    fn last(&self) -> Span {
        self.cursor().tokens[self.cursor().at.saturating_sub(1)].span
    }

    /// From `start` to there.
    fn since(&self, start: Span) -> Span {
        start.to(self.last())
    }

    /// Whether the next token is spelt so.
    fn is(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    /// Takes the next token if it is spelt so.
    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.cursor_mut().at += usize::from(found);
        found
    }

    /// Takes the next token if it is one of these.
    fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    /// Takes the next token, which must be spelt so.
    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes the next token, which must be of this kind. `what` describes it.
    fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.peek(0).kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// One item or more, with `by` between them.
    fn separated<T>(&mut self, by: &str, one: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = vec![one(self)?];
        while self.eat(by) {
            all.push(one(self)?);
        }
        Ok(all)
    }

    /// Parses one level down. Any levels that `parse` adds end with it.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.cursor().depth;
        let result = self.descend().and_then(|()| parse(self));
        self.cursor_mut().depth = depth;
        result
    }

    /// Adds a level, as each operator in a chain does to the tree.
    fn descend(&mut self) -> Parsed<()> {
        self.cursor_mut().depth += 1;
        self.limit_depth(self.cursor().depth)
    }

    /// Refuses a depth beyond the language's.
    fn limit_depth(&self, depth: usize) -> Parsed<()> {
        if depth > Self::DEEPEST {
            let message = format!("this is nested more than {} deep", Self::DEEPEST);
            return Err(Diagnostic::new(self.last(), message));
        }
        Ok(())
    }

    /// The mistake that the next token is not `what`.
    fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span } = self.peek(0);
        let message = match kind {
            Kind::Stray if text == "\"" => "this text has no closing `\"` on its line".into(),
            Kind::Stray if text.chars().count() > 1 => "this comment is never closed".into(),
            Kind::Stray => format!("unexpected '{}'", text.escape_debug()),
            Kind::End => format!("expected {what}, found the end"),
            _ => format!("expected {what}, found `{text}`"),
        };
        Diagnostic::new(span, message)
    }
}
