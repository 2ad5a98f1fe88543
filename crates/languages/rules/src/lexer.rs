//! From text to tokens.

use safety_syntax::Span;

/// Longer symbols come first, so that they win.
const SYMBOLS: &str = "== != <= >= && || < > = ! & | + - * / ( ) [ ] { } , ; : . @";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Symbol,
    /// In double quotes, on one line.
    Text,
    /// A character that starts no token, or an unclosed comment.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// A text without its quotes.
    pub fn unquoted(&self) -> &'a str {
        self.text.trim_matches('"')
    }
}

/// The tokens of `text`, of which the last is `End`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let span = |len: usize| Span { start, end: start + len };
        let len = if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map(|end| end + 4).unwrap_or_else(|| {
                tokens.push(Token { kind: Kind::Stray, text: &rest[..2], span: span(2) });
                rest.len()
            })
        } else {
            let (kind, len) = token(rest, first).unwrap_or((Kind::Stray, first.len_utf8()));
            tokens.push(Token { kind, text: &rest[..len], span: span(len) });
            len
        };
        rest = rest[len..].trim_start();
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end } });
    tokens
}

fn token(text: &str, first: char) -> Option<(Kind, usize)> {
    if first.is_alphabetic() || first == '_' {
        let len = text.find(|c: char| !c.is_alphanumeric() && c != '_');
        Some((Kind::Word, len.unwrap_or(text.len())))
    } else if first.is_ascii_digit() {
        Some((Kind::Number, number_len(text)))
    } else if first == '"' {
        let end = 1 + text[1..].find(['"', '\n', '\r'])?;
        text[end..].starts_with('"').then_some((Kind::Text, end + 1))
    } else {
        let symbol = SYMBOLS.split(' ').find(|symbol| text.starts_with(symbol))?;
        Some((Kind::Symbol, symbol.len()))
    }
}

/// Digits, then perhaps a fraction, then perhaps an exponent.
fn number_len(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(0);
    for marks in [&["."][..], &["e", "e-", "e+", "E", "E-", "E+"]] {
        let fits = |mark: &&&str| text[len..].starts_with(**mark) && digits(len + mark.len()) > 0;
        if let Some(mark) = marks.iter().find(fits) {
            len += mark.len() + digits(len + mark.len());
        }
    }
    len
}
