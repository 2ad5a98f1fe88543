//! From text to tokens.

use crate::Span;

/// How one language is spelt.
#[derive(Clone, Copy, Debug)]
pub struct Lexicon {
    /// Operators and punctuation with a space between each. Longer ones come before their beginnings.
    pub symbols: &'static str,
    /// What starts a comment that ends with its line.
    pub line_comment: Option<&'static str>,
    /// What opens and closes any other comment.
    pub block_comment: Option<[&'static str; 2]>,
    /// Whether one of those may hold another.
    pub comments_nest: bool,
    /// What may start a word besides letters, and what may go on with it besides letters and digits.
    pub word_signs: [&'static str; 2],
    /// The length of the number that starts a text, or 0. The text starts with `5` or `.5`.
    pub number: fn(&str) -> usize,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, or a word of the language.
    Word,
    /// A number, which may yet not parse.
    Number,
    /// An operator or punctuation.
    Symbol,
    /// In double quotes, on one line.
    Text,
    /// A character that starts no token, or the start of a comment that has no end.
    Stray,
    /// After the last one; its text is empty.
    End,
}

/// One piece of a text.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// What it is.
    pub kind: Kind,
    /// How it is spelt.
    pub text: &'a str,
    /// Where it is.
    pub span: Span,
}

impl<'a> Token<'a> {
    /// Its text without quotes.
    pub fn unquoted(&self) -> &'a str {
        self.text.trim_matches('"')
    }
}

impl Lexicon {
    /// The tokens of `text`, of which the last is `End`.
    pub fn tokens<'a>(&self, text: &'a str) -> Vec<Token<'a>> {
        let (mut tokens, mut start) = (Vec::new(), 0);
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let mut push = |(kind, len): (Kind, usize)| {
                let span = Span { start, end: start + len };
                tokens.push(Token { kind, text: &rest[..len], span });
                len
            };
            start += match self.block_comment {
                _ if first.is_whitespace() || first == '\u{feff}' => first.len_utf8(),
                _ if self.line_comment.is_some_and(|mark| rest.starts_with(mark)) => {
                    rest.find(['\n', '\r']).unwrap_or(rest.len())
                }
                Some([open, close]) if rest.starts_with(open) => {
                    self.comment(rest, open, close).unwrap_or_else(|| {
                        push((Kind::Stray, open.len()));
                        rest.len()
                    })
                }
                _ => push(self.token(rest, first).unwrap_or((Kind::Stray, first.len_utf8()))),
            };
        }
        let end = tokens.last().map_or(0, |last| last.span.end);
        tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end } });
        tokens
    }

    fn token(&self, text: &str, first: char) -> Option<(Kind, usize)> {
        let [starts, continues] = self.word_signs;
        if first.is_alphabetic() || starts.contains(first) {
            let len = text.find(|c: char| !c.is_alphanumeric() && !continues.contains(c));
            Some((Kind::Word, len.unwrap_or(text.len())))
        } else if digits(text.strip_prefix('.').unwrap_or(text)) > 0
            && let len @ 1.. = (self.number)(text)
        {
            Some((Kind::Number, len))
        } else if first == '"' {
            let end = 1 + text[1..].find(['"', '\n', '\r'])?;
            text[end..].starts_with('"').then_some((Kind::Text, end + 1))
        } else {
            let symbol = self.symbols.split(' ').find(|symbol| text.starts_with(symbol))?;
            Some((Kind::Symbol, symbol.len()))
        }
    }

    /// The length of the comment that starts `text`.
    fn comment(&self, text: &str, open: &str, close: &str) -> Option<usize> {
        let (mut depth, mut at) = (1, open.len());
        while depth > 0 {
            let rest = text.as_bytes().get(at..)?;
            (depth, at) = if rest.starts_with(close.as_bytes()) {
                (depth - 1, at + close.len())
            } else if self.comments_nest && rest.starts_with(open.as_bytes()) {
                (depth + 1, at + open.len())
            } else {
                (depth, at + 1)
            };
        }
        Some(at)
    }
}

/// How many digits start a text.
pub fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length of a number whose first `mantissa` bytes may be followed by an exponent.
pub fn with_exponent(text: &str, mantissa: usize) -> usize {
    let exponent = text[mantissa..].strip_prefix(['e', 'E']).filter(|_| mantissa > 0);
    let power = exponent.map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    let power = power.filter(|power| digits(power) > 0);
    power.map_or(mantissa, |power| text.len() - power.len() + digits(power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_end_where_their_language_says() {
        let flat = Lexicon {
            symbols: "<= < * /",
            line_comment: Some("//"),
            block_comment: Some(["/*", "*/"]),
            comments_nest: false,
            word_signs: ["", "'"],
            number: |text| with_exponent(text, digits(text)),
        };
        let nested = Lexicon { comments_nest: true, ..flat };
        let spell = |lexicon: Lexicon, text| {
            Vec::from_iter(lexicon.tokens(text).iter().map(|token| token.text)).join(" ")
        };
        assert_eq!(spell(flat, "\u{feff}é'<=2e-3e // a\r\"b c\"/*/ d */"), "é' <= 2e-3 e \"b c\" ");
        assert_eq!(spell(flat, "/* /* */ a */ b"), "a * / b ");
        assert_eq!(spell(nested, "/* /* */ a */ b"), "b ");
        assert_eq!(spell(nested, "a /* /* */ é"), "a /* ");
    }
}
