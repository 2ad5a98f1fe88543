//! From text to tokens.

use safety_syntax::Span;

/// A word, a number, a quoted text or any other character; empty at the end.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let line = || &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        let len = match first {
            '/' if rest.starts_with("//") => {
                rest = rest[line().len()..].trim_start();
                continue;
            }
            '"' => line()[1..].find('"').map_or(1, |end| end + 2),
            '0'..='9' => number_len(rest),
            '.' if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => number_len(rest),
            _ if is_letter(first) => rest.find(|c| !is_letter(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let start = text.len() - rest.len();
        tokens.push(Token { text: &rest[..len], span: Span { start, end: start + len } });
        rest = rest[len..].trim_start();
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { text: "", span: Span { start: end, end } });
    tokens
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// It takes in any letters that follow, so that `3m` is one mistake and not a number and a name.
fn number_len(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        let is_sign = matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E']);
        !(is_letter(c) || c == '.' || is_sign)
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
