//! Splits a formula into words, numbers and signs.

use safety_syntax::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// A sign or an operator's word, in its one usual spelling.
    Sign(&'static str),
    End,
}

/// Each spelling and what it stands for. Longer signs come before their beginnings.
#[rustfmt::skip]
const SIGNS: [(&str, &str); 25] = [
    ("<->", "iff"), ("->", "implies"), ("!==", "!="), ("!=", "!="), ("==", "=="), ("<=", "<="),
    (">=", ">="), ("&&", "and"), ("||", "or"), ("&", "and"), ("|", "or"), ("!", "not"), ("<", "<"),
    (">", ">"), ("+", "+"), ("-", "-"), ("*", "*"), ("/", "/"), ("(", "("), (")", ")"), ("[", "["),
    ("]", "]"), (",", ","), (":", ","), (";", ";"),
];
/// Each operator's word, and its short form if it has one.
#[rustfmt::skip]
const WORDS: [(&str, &str); 19] = [
    ("always", "G"), ("eventually", "F"), ("until", "U"), ("unless", "W"), ("historically", "H"),
    ("once", "O"), ("since", "S"), ("next", "X"), ("prev", "Y"), ("s_next", "sX"), ("s_prev", "sY"),
    ("not", ""), ("and", ""), ("or", ""), ("implies", ""), ("iff", ""), ("xor", ""), ("true", ""),
    ("false", ""),
];

/// The tokens of `text`, the last of them [`Token::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Span)>, Diagnostic> {
    let mut found = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let span = |length| Span { start, end: start + length };
        let wrong = |length, message: &str| Diagnostic::new(span(length), message);
        let (token, length) = if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if rest.starts_with("/*") {
            (None, rest.find("*/").ok_or_else(|| wrong(2, "this comment has no end"))? + 2)
        } else if first == '"' {
            let end = rest[1..].find('"').ok_or_else(|| wrong(1, "this name has no end"))?;
            (Some(Token::Name(&rest[1..=end])), end + 2)
        } else if first.is_ascii_digit() || first == '.' {
            let length = number_length(rest);
            let number = rest[..length].replace('_', "").parse();
            (Some(Token::Number(number.map_err(|_| wrong(length, "this is no number"))?)), length)
        } else if first.is_alphabetic() || "_$".contains(first) {
            let length = rest.find(|c: char| !c.is_alphanumeric() && !"_$.".contains(c));
            let word = &rest[..length.unwrap_or(rest.len())];
            let known = WORDS
                .iter()
                .find(|(long, short)| long.eq_ignore_ascii_case(word) || *short == word);
            (Some(known.map_or(Token::Name(word), |(long, _)| Token::Sign(long))), word.len())
        } else if let Some((sign, meaning)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign))
        {
            (Some(Token::Sign(meaning)), sign.len())
        } else if first == '=' {
            (Some(Token::Sign("=")), 1)
        } else {
            return Err(wrong(first.len_utf8(), &format!("`{first}` has no meaning in a formula")));
        };
        found.extend(token.map(|token| (token, span(length))));
        rest = rest[length..].trim_start();
    }
    found.push((Token::End, Span { start: text.len(), end: text.len() }));
    Ok(found)
}

fn number_length(text: &str) -> usize {
    let digits = |text: &str| {
        text.find(|c: char| !c.is_ascii_digit() && !"._".contains(c)).unwrap_or(text.len())
    };
    let mantissa = digits(text);
    let Some(exponent) = text[mantissa..].strip_prefix(['e', 'E']) else { return mantissa };
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    text.len() - exponent.len() + digits(exponent)
}
