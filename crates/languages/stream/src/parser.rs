//! From text to a tree, by recursive descent.

use safety_syntax::{
    Cursor, Diagnostic, Kind, Lexicon, Parse, Parsed, Span, Token, digits, with_exponent,
};

use crate::ast::{Binding, Definition, Expr, Form, Item, Line, Pattern, Role, Shape, Type};
use crate::term::Sort;

const LEXICON: Lexicon = Lexicon {
    symbols: "+. -. *. /. <= >= <> => && || + - * / ( ) { } , : ; | = < >",
    line_comment: None,
    block_comment: Some(["(*", "*)"]),
    comments_nest: true,
    word_signs: ["_", "_'"],
    number: |text| {
        let whole = digits(text);
        let decimals = text[whole..].strip_prefix('.').filter(|_| whole > 0);
        with_exponent(text, whole + decimals.map_or(0, |decimals| 1 + digits(decimals)))
    },
};
const KEYWORDS: &str = "let rec and in if then else fby models not mod true false";
const STATEMENTS: [&str; 7] =
    ["assume", "assert", "guarantee", "use", "part", "satisfies", "induction"];
const NOT: u8 = 6;
const NEGATION: u8 = 9;

pub(crate) fn parse(text: &str) -> Parsed<Vec<Item<'_>>> {
    let mut tokens = LEXICON.tokens(text);
    for token in &mut tokens {
        if KEYWORDS.split(' ').chain(STATEMENTS).any(|word| word == token.text) {
            token.kind = Kind::Symbol;
        }
    }
    let (mut parser, mut items) = (Parser(Cursor::new(tokens)), Vec::new());
    while parser.peek(0).kind != Kind::End {
        items.push(parser.item()?);
        while parser.eat(";") {}
    }
    Ok(items)
}

/// How tightly an operator binds, and whether it groups to the right.
fn binding_power(operator: &str) -> Option<(u8, bool)> {
    Some(match operator {
        "models" => (1, false),
        "fby" => (2, true),
        "=>" => (3, true),
        "||" => (4, false),
        "&&" => (5, false),
        "=" | "<>" | "<" | "<=" | ">" | ">=" => (6, false),
        "+" | "+." | "-" | "-." => (7, false),
        "*" | "*." | "/" | "/." | "mod" => (8, false),
        _ => return None,
    })
}

struct Parser<'a>(Cursor<'a>);

impl<'a> Parse<'a> for Parser<'a> {
    const DEEPEST: usize = 400;

    fn cursor(&self) -> &Cursor<'a> {
        &self.0
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }
}

impl<'a> Parser<'a> {
    fn item(&mut self) -> Parsed<Item<'a>> {
        self.expect("let")?;
        if self.qualifier("param") {
            let pattern = self.pattern()?;
            let value = if self.eat("=") { Some(self.expression(0)?) } else { None };
            return Ok(Item::Parameter(pattern, value));
        }
        let roles = [("node", Role::Node), ("lemma", Role::Lemma), ("contract", Role::Contract)];
        let role = match roles.into_iter().find(|(word, _)| self.qualifier(word)) {
            Some((_, role)) => role,
            None if self.peek(0).kind == Kind::Word && self.starts_pattern(1) => Role::Function,
            None => return self.binding().map(Item::Constant),
        };
        let Token { text: name, span, .. } = self.name()?;
        let mut inputs = vec![self.plain_pattern()?];
        while self.starts_pattern(0) {
            inputs.push(self.plain_pattern()?);
        }
        let input = self.patterns(inputs, span);
        let result = if self.eat(":") { Some(self.annotation()?) } else { None };
        self.expect("=")?;
        Ok(Item::Definition(Definition { role, name, span, input, result, body: self.block()? }))
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        let (ghost, start) = (self.qualifier("ghost"), self.peek(0).span);
        let parts = self.separated(",", Self::pattern)?;
        let pattern = self.patterns(parts, start);
        self.expect("=")?;
        Ok(Binding { ghost, pattern, value: self.block()? })
    }

    fn pattern(&mut self) -> Parsed<Pattern<'a>> {
        let mut pattern = self.plain_pattern()?;
        if pattern.annotation.is_none() && self.eat(":") {
            pattern.annotation = Some(Box::new(self.annotation()?));
        }
        Ok(pattern)
    }

    fn plain_pattern(&mut self) -> Parsed<Pattern<'a>> {
        let span = self.peek(0).span;
        if !self.eat("(") {
            return Ok(Pattern { shape: Shape::Name(self.name()?.text), annotation: None, span });
        }
        let inner = |parser: &mut Self| parser.separated(",", Self::pattern);
        let parts = if self.is(")") { Vec::new() } else { self.nested(inner)? };
        self.expect(")")?;
        Ok(self.patterns(parts, span))
    }

    fn patterns(&self, mut parts: Vec<Pattern<'a>>, start: Span) -> Pattern<'a> {
        match parts.len() {
            1 => parts.remove(0),
            _ => Pattern { shape: Shape::Tuple(parts), annotation: None, span: self.since(start) },
        }
    }

    fn annotation(&mut self) -> Parsed<Type<'a>> {
        if !self.eat("{") {
            let parts = self.separated("*", |parser| Ok(("_", parser.sort()?)))?;
            return Ok(Type { parts, refinement: None });
        }
        let parts = self.separated("*", |parser| {
            let bracketed = parser.eat("(");
            let name = parser.name()?.text;
            parser.expect(":")?;
            let sort = parser.sort()?;
            if bracketed {
                parser.expect(")")?;
            }
            Ok((name, sort))
        })?;
        self.expect("|")?;
        let refinement = Some(self.block()?);
        self.expect("}")?;
        Ok(Type { parts, refinement })
    }

    fn sort(&mut self) -> Parsed<Sort> {
        let Token { text, span, .. } = self.name()?;
        let known = Sort::ALL.into_iter().find(|sort| sort.name() == text);
        known.ok_or_else(|| Diagnostic::unknown(span, "type", text, Sort::ALL.map(Sort::name)))
    }

    /// Definitions and statements, and then a value.
    fn block(&mut self) -> Parsed<Expr<'a>> {
        self.descend()?;
        let (start, mut lines) = (self.peek(0).span, Vec::new());
        let result = loop {
            if self.eat("let") {
                let recursive = self.eat("rec");
                lines
                    .push(Line::Let { recursive, bindings: self.separated("and", Self::binding)? });
                self.expect("in")?;
                continue;
            }
            let first = self.peek(0).span;
            let parts = self.separated(",", |parser| parser.expression(0))?;
            let value = self.tuple(parts, first);
            let acts = matches!(value.form, Form::Statement(..) | Form::Call("robot_str", _));
            if !(acts && self.eat(";")) {
                break value;
            }
            lines.push(Line::Do(value));
        };
        self.0.depth -= 1;
        Ok(if lines.is_empty() {
            result
        } else {
            self.made(Form::Block(lines, result.into()), start)
        })
    }

    fn expression(&mut self, least: u8) -> Parsed<Expr<'a>> {
        let (depth, start) = (self.0.depth, self.peek(0).span);
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((power, right)) = binding_power(self.peek(0).text).filter(|p| p.0 >= least) {
            self.descend()?;
            let operator = self.advance().text;
            let operands = vec![left, self.expression(power + u8::from(!right))?];
            left = self.made(Form::Operator(operator, operands), start);
        }
        self.0.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr<'a>> {
        let Token { text, span, kind } = self.peek(0);
        let form = if self.is("let") {
            return self.block();
        } else if self.eat("if") {
            let condition = self.expression(0)?;
            self.expect("then")?;
            let yes = self.expression(0)?;
            self.expect("else")?;
            Form::Operator(text, vec![condition, yes, self.expression(0)?])
        } else if self.eat("not") {
            Form::Operator(text, vec![self.expression(NOT)?])
        } else if self.eat("-") || self.eat("-.") {
            Form::Operator(text, vec![self.expression(NEGATION)?])
        } else if self.eat_any(&STATEMENTS).is_some() {
            let words = (self.peek(0).kind == Kind::Text).then(|| self.advance().unquoted());
            Form::Statement(text, words, self.expression(0)?.into())
        } else if kind == Kind::Word && self.starts_atom(1) {
            self.advance();
            let (first, mut arguments) = (self.peek(0).span, Vec::new());
            while self.starts_atom(0) {
                arguments.push(self.atom()?);
            }
            Form::Call(text, self.tuple(arguments, first).into())
        } else {
            return self.atom();
        };
        Ok(self.made(form, span))
    }

    fn atom(&mut self) -> Parsed<Expr<'a>> {
        if !self.starts_atom(0) {
            return Err(self.expected("a value"));
        }
        let Token { kind, text, span } = self.advance();
        let number = |sort, most: f64| match text.parse() {
            Ok(value) if value < most => Ok(Form::Literal(sort, value)),
            _ => Err(Diagnostic::new(span, "this number is too large")),
        };
        let form = match kind {
            Kind::Word => Form::Name(text),
            Kind::Text => Form::Text(text.trim_matches('"')),
            Kind::Number if digits(text) == text.len() => number(Sort::Int, 2f64.powi(53))?,
            Kind::Number => number(Sort::Float, f64::INFINITY)?,
            _ if text != "(" => Form::Literal(Sort::Bool, f64::from(text == "true")),
            _ if self.eat(")") => Form::Tuple(Vec::new()),
            _ => {
                let inner = self.block()?;
                self.expect(")")?;
                return Ok(inner);
            }
        };
        Ok(self.made(form, span))
    }

    fn tuple(&self, mut parts: Vec<Expr<'a>>, start: Span) -> Expr<'a> {
        if parts.len() == 1 { parts.remove(0) } else { self.made(Form::Tuple(parts), start) }
    }

    fn starts_atom(&self, ahead: usize) -> bool {
        let Token { kind, text, .. } = self.peek(ahead);
        matches!(kind, Kind::Word | Kind::Number | Kind::Text)
            || ["(", "true", "false"].contains(&text)
    }

    fn starts_pattern(&self, ahead: usize) -> bool {
        self.peek(ahead).kind == Kind::Word || self.peek(ahead).text == "("
    }

    /// Takes a word that is special only before a pattern, and otherwise a name like any other.
    fn qualifier(&mut self, word: &str) -> bool {
        self.starts_pattern(1) && self.eat(word)
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        self.take(Kind::Word, "a name")
    }

    fn made(&self, form: Form<'a>, start: Span) -> Expr<'a> {
        Expr { form, span: self.since(start) }
    }
}
