//! Text to tokens.

use safety_syntax::{Diagnostic, Span};

const KEYWORDS: &str = "let rec and in if then else fby models not mod true false \
                        assume assert guarantee use part satisfies induction";
/// The longer ones come first.
const SYMBOLS: &str = "+. -. *. /. <= >= <> => && || + - * / ( ) { } , : ; | = < >";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Int,
    Float,
    Text,
    /// Punctuation, an operator or a keyword.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// The tokens of `source`. The last is `End`.
pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let wrong =
            |message: &str| Diagnostic::new(Span { start, end: start + first.len_utf8() }, message);
        let (kind, length) = if first.is_whitespace() || first == '\u{feff}' {
            (None, first.len_utf8())
        } else if rest.starts_with("(*") {
            (None, comment(rest).ok_or_else(|| wrong("this comment is never closed with `*)`"))?)
        } else if first == '"' {
            let inside = run(&rest[1..], |c| c != '"' && c != '\n');
            if !rest[1 + inside..].starts_with('"') {
                return Err(wrong("this text is not closed on its line"));
            }
            (Some(Kind::Text), inside + 2)
        } else if first.is_ascii_digit() {
            let (whole, length) = (digits(rest), number(rest));
            (Some(if length == whole { Kind::Int } else { Kind::Float }), length)
        } else if first.is_alphabetic() || first == '_' {
            let length = run(rest, |c| c.is_alphanumeric() || c == '_' || c == '\'');
            let is_keyword = KEYWORDS.split(' ').any(|word| word == &rest[..length]);
            (Some(if is_keyword { Kind::Symbol } else { Kind::Name }), length)
        } else {
            let symbol = SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol));
            let unknown = || wrong(&format!("`{first}` is not part of the language"));
            (Some(Kind::Symbol), symbol.ok_or_else(unknown)?.len())
        };
        let span = Span { start, end: start + length };
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], span }));
        start = span.end;
    }
    let end = tokens.last().map_or(0, |token| token.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end } });
    Ok(tokens)
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn digits(text: &str) -> usize {
    run(text, |c| c.is_ascii_digit())
}

fn number(text: &str) -> usize {
    let whole = digits(text);
    let plain = whole + text[whole..].strip_prefix('.').map_or(0, |rest| 1 + digits(rest));
    let exponent =
        text[plain..].strip_prefix(['e', 'E']).map(|e| e.strip_prefix(['+', '-']).unwrap_or(e));
    exponent
        .filter(|rest| digits(rest) > 0)
        .map_or(plain, |rest| text.len() - rest.len() + digits(rest))
}

/// The length of the comment that starts `text`, with those nested in it.
fn comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"(*" => (depth, at) = (depth + 1, at + 2),
            b"*)" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}
