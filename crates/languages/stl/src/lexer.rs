//! How a formula is spelt. Each operator gets its one usual spelling.

use safety_syntax::{Kind, Lexicon, Token, with_exponent};

const LEXICON: Lexicon = Lexicon {
    symbols: "<-> -> !== != == <= >= && || & | ! < > = + - * / ( ) [ ] , : ;",
    line_comment: Some("//"),
    block_comment: Some(["/*", "*/"]),
    comments_nest: false,
    word_signs: ["_$", "_$."],
    number: |text| {
        let end = text.find(|c: char| !c.is_ascii_digit() && !"._".contains(c));
        with_exponent(text, end.unwrap_or(text.len()))
    },
};
/// The signs that stand for another.
#[rustfmt::skip]
const SIGNS: [(&str, &str); 9] = [
    ("<->", "iff"), ("->", "implies"), ("!==", "!="), ("&&", "and"), ("||", "or"), ("&", "and"),
    ("|", "or"), ("!", "not"), (":", ","),
];
/// Each operator's word, and its short form if it has one.
#[rustfmt::skip]
const WORDS: [(&str, &str); 19] = [
    ("always", "G"), ("eventually", "F"), ("until", "U"), ("unless", "W"), ("historically", "H"),
    ("once", "O"), ("since", "S"), ("next", "X"), ("prev", "Y"), ("s_next", "sX"), ("s_prev", "sY"),
    ("not", ""), ("and", ""), ("or", ""), ("implies", ""), ("iff", ""), ("xor", ""), ("true", ""),
    ("false", ""),
];

/// The tokens of `text`, among which an operator's word is a symbol.
pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = LEXICON.tokens(text);
    for token in tokens.iter_mut().filter(|token| token.kind != Kind::End) {
        let text = token.text;
        let word =
            WORDS.iter().find(|(long, short)| long.eq_ignore_ascii_case(text) || *short == text);
        let sign = SIGNS.iter().find(|(sign, _)| *sign == text);
        if let Some(usual) = word.map(|word| word.0).or(sign.map(|sign| sign.1)) {
            (token.kind, token.text) = (Kind::Symbol, usual);
        }
    }
    tokens
}
