//! From text to a tree, by recursive descent.

use safety_syntax::{
    Cursor, Diagnostic, Kind, Lexicon, Parse, Parsed, Span, digits, with_exponent,
};

use crate::ast::*;
use crate::code::Op;

const MAX_BYTES: usize = 1 << 18;

const LEXICON: Lexicon = Lexicon {
    symbols: "== != <= >= && || < > = ! & | + - * / ( ) [ ] { } , ; : . @",
    line_comment: Some("//"),
    block_comment: Some(["/*", "*/"]),
    comments_nest: false,
    word_signs: ["_", "_"],
    number: |text| {
        let whole = digits(text);
        let decimals = text[whole..].strip_prefix('.').map_or(0, digits);
        with_exponent(text, if whole > 0 && decimals > 0 { whole + 1 + decimals } else { whole })
    },
};

/// The first five start an item.
const KEYWORDS: [&str; 13] = [
    "input", "states", "output", "rule", "external", "const", "var", "foreach", "from", "if",
    "else", "case", "yield",
];

/// From the loosest to the tightest.
const OPERATORS: [&[(&str, Op)]; 5] = [
    &[("|", Op::Or), ("||", Op::Or)],
    &[("&", Op::And), ("&&", Op::And)],
    &[("==", Op::Eq), ("!=", Op::Ne), ("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div)],
];

/// The items of `text`, and the first mistake in each that could not be read.
pub fn parse(text: &str) -> (Vec<Item<'_>>, Vec<Diagnostic>) {
    if text.len() > MAX_BYTES {
        let message = format!("a rule file has at most {MAX_BYTES} bytes");
        return (Vec::new(), vec![Diagnostic::new(Span::default(), message)]);
    }
    let mut parser = Parser(Cursor::new(LEXICON.tokens(text)));
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    while parser.peek(0).kind != Kind::End {
        let start = parser.0.at;
        items.push(parser.item().unwrap_or_else(|error| {
            errors.push(error);
            parser.skip_item(start);
            Item::Broken(parser.0.tokens[start..parser.0.at].into())
        }));
    }
    (items, errors)
}

struct Parser<'a>(Cursor<'a>);

impl<'a> Parse<'a> for Parser<'a> {
    const DEEPEST: usize = 64;

    fn cursor(&self) -> &Cursor<'a> {
        &self.0
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }
}

impl<'a> Parser<'a> {
    fn item(&mut self) -> Parsed<Item<'a>> {
        let item = if self.eat("rule") {
            let name = self.name("the rule's name")?;
            let hazard = self.eat("hazard").then(|| self.take(Kind::Text, "the hazard in quotes"));
            let hazard = hazard.transpose()?.map(|text| text.unquoted());
            return Ok(Item::Rule { name, hazard, body: self.block()? });
        } else if self.eat("input") {
            let (ty, name) = (self.ty()?, self.name("the input's name")?);
            Item::Input { ty, name, timing: self.timing()? }
        } else if self.eat("states") {
            Item::States(self.separated(">", |parser| parser.name("a state"))?)
        } else if self.eat("output") {
            self.name("the output's name")?;
            self.expect("=")?;
            let rules = self.separated(",", |parser| parser.name("a rule's name"))?;
            Item::Output { rules, timing: self.timing()? }
        } else if self.eat("external") {
            return self.external();
        } else if self.eat("test") {
            let pictures =
                self.separated(",", |parser| parser.take(Kind::Text, "a picture in quotes"))?;
            self.expect(":")?;
            Item::Test { pictures, condition: self.expr()? }
        } else if self.peek(2).text == "{" {
            return Err(self.expected("`rule`"));
        } else {
            Item::Declare(self.declaration()?)
        };
        self.semicolon()?;
        Ok(item)
    }

    /// Goes past the item that began at `start` and has a mistake here: to the first `;` or `}`
    /// outside all braces, or to the word that starts another.
    fn skip_item(&mut self, start: usize) {
        let (mistake, mut depth) = (self.0.at, 0_usize);
        self.0.at = start;
        loop {
            let text = self.advance().text;
            depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
            let ends = depth == 0 && matches!(text, ";" | "}") && self.0.at > mistake;
            let starts = KEYWORDS[..5].contains(&self.peek(0).text) && self.0.at >= mistake;
            if ends || starts || self.peek(0).kind == Kind::End {
                return;
            }
        }
    }

    /// A least rate or a longest time, which say the same.
    fn timing(&mut self) -> Parsed<Option<Timing>> {
        if !self.eat("@") {
            return Ok(None);
        }
        let (start, side) = (self.last(), self.eat_any(&[">", "<", ">=", "<="]));
        let number: f64 = self.take(Kind::Number, "a number")?.text.parse().unwrap_or(0.0);
        let unit = self.eat_any(&["Hz", "ms"]).ok_or_else(|| self.expected("`Hz` or `ms`"))?;
        let (seconds, wanted) =
            if unit == "Hz" { (1.0 / number, '>') } else { (number / 1e3, '<') };
        let span = self.since(start);
        if !seconds.is_normal() || side.is_some_and(|side| !side.starts_with(wanted)) {
            let message =
                "expected a least rate such as `>10Hz`, or a longest time such as `<10ms`";
            return Err(Diagnostic::new(span, message));
        }
        Ok(Some(Timing { span, seconds }))
    }

    /// The library knows its own parameters and fields, so only the name is kept.
    fn external(&mut self) -> Parsed<Item<'a>> {
        let kind = self.eat_any(&["type", "function"]);
        let is_type = kind.ok_or_else(|| self.expected("`type` or `function`"))? == "type";
        let name = self.ty()?.name;
        if !is_type {
            self.expect(":")?;
            self.name("a type")?;
        } else if self.eat("{") {
            while !self.eat("}") {
                self.expect("field")?;
                self.name("a field")?;
                self.expect(":")?;
                self.name("a type")?;
                self.eat_any(&[",", ";"]);
            }
        }
        self.eat(";");
        Ok(Item::External { is_type, name })
    }

    fn ty(&mut self) -> Parsed<Type<'a>> {
        let name = self.name("a type")?;
        Ok(Type { name, arguments: if self.eat("(") { self.arguments()? } else { Vec::new() } })
    }

    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let mutable = (self.eat_any(&["var", "const"]) == Some("var")).then(|| self.last());
        let (ty, name) = (self.ty()?, self.name("a name after the type")?);
        self.expect("=")?;
        Ok(Declaration { mutable, ty, name, value: self.expr()? })
    }

    fn block(&mut self) -> Parsed<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut body = Vec::new();
        while !self.eat("}") {
            body.push(self.nested(Self::statement)?);
        }
        Ok(body)
    }

    /// One statement, or several in braces.
    fn body(&mut self) -> Parsed<Vec<Statement<'a>>> {
        if self.is("{") { self.block() } else { Ok(vec![self.nested(Self::statement)?]) }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        if self.eat("foreach") {
            let binding = self.binding()?;
            Ok(Statement::ForEach { binding, body: self.body()? })
        } else if self.eat("if") {
            let condition = self.expr()?;
            self.expect(":")?;
            let (then, mut otherwise) = (self.body()?, Vec::new());
            if self.eat("else") {
                self.eat(":");
                otherwise = self.body()?;
            }
            Ok(Statement::If { condition, then, otherwise })
        } else if self.eat("case") {
            let value = self.expr()?;
            self.expect("{")?;
            let mut arms = vec![self.arm()?];
            while !self.eat("}") {
                arms.push(self.arm()?);
            }
            Ok(Statement::Case { value, arms })
        } else {
            let statement = if matches!(self.peek(0).text, "var" | "const") {
                Statement::Declare(self.declaration()?)
            } else if self.eat("yield") {
                Statement::Yield(self.expr()?)
            } else if self.peek(1).text == "=" {
                let name = self.name("a variable")?;
                self.expect("=")?;
                Statement::Assign { name, value: self.expr()? }
            } else {
                return Err(self.expected(
                    "`const`, `var`, `if`, `foreach`, `case`, `yield`, an assignment or `}`",
                ));
            };
            self.semicolon()?;
            Ok(statement)
        }
    }

    fn binding(&mut self) -> Parsed<Binding<'a>> {
        let (ty, name) = (self.name("a type")?, self.name("a name after the type")?);
        self.eat_any(&["from", "in"]).ok_or_else(|| self.expected("`from` or `in`"))?;
        let set = self.expr()?;
        self.expect(":")?;
        Ok(Binding { ty, name, set })
    }

    fn arm(&mut self) -> Parsed<Arm<'a>> {
        let mut ends = None;
        if !self.eat("else") {
            let open = self.eat_any(&["[", "]", "("]);
            let open = open.ok_or_else(|| self.expected("an interval, `else` or `}`"))?;
            let low = End { value: self.expr()?, included: open == "[" };
            self.expect(",")?;
            let value = self.expr()?;
            let close =
                self.eat_any(&["]", "[", ")"]).ok_or_else(|| self.expected("`]` or `[`"))?;
            ends = Some([low, End { value, included: close == "]" }]);
        }
        self.expect("yield")?;
        let state = self.name("a state")?;
        self.semicolon()?;
        Ok(Arm { ends, state })
    }

    fn expr(&mut self) -> Parsed<Expr<'a>> {
        self.nested(|parser| parser.binary(0))
    }

    fn binary(&mut self, tightness: usize) -> Parsed<Expr<'a>> {
        let Some(operators) = OPERATORS.get(tightness) else { return self.unary() };
        let mut left = self.binary(tightness + 1)?;
        while let Some(&(_, op)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            let (start, right) = (left.span, self.binary(tightness + 1)?);
            left = self.node(start, Form::Binary(op, Box::new([left, right])))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        let start = self.peek(0).span;
        if let Some(sign) = self.eat_any(&["-", "!"]) {
            let inner = Box::new(self.nested(Self::unary)?);
            return self
                .node(start, if sign == "-" { Form::Negate(inner) } else { Form::Not(inner) });
        }
        let mut expr = self.primary()?;
        while self.eat(".") {
            let (owner, name) = (Box::new(expr), self.name("a field")?);
            let form = match self.eat("(") {
                true => Form::Call { receiver: Some(owner), name, arguments: self.arguments()? },
                false => Form::Field(owner, name),
            };
            expr = self.node(start, form)?;
        }
        Ok(expr)
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let first = self.peek(0);
        let form = if self.eat("(") {
            let inner = self.expr()?;
            self.expect(")")?;
            inner.form
        } else if let (Kind::Number, Ok(number)) = (first.kind, first.text.parse()) {
            self.advance();
            Form::Number(number)
        } else {
            let name = self.name("a value")?;
            if !self.eat("(") {
                Form::Name(name)
            } else if name.text == "set" {
                let (binding, condition) = (Box::new(self.binding()?), Box::new(self.expr()?));
                self.expect(")")?;
                Form::Subset { binding, condition }
            } else {
                Form::Call { receiver: None, name, arguments: self.arguments()? }
            }
        };
        self.node(first.span, form)
    }

    /// What follows an opening parenthesis.
    fn arguments(&mut self) -> Parsed<Vec<Argument<'a>>> {
        if self.eat(")") {
            return Ok(Vec::new());
        }
        let arguments = self.separated(",", |parser| {
            let mut name = None;
            if parser.peek(1).text == "=" {
                name = Some(parser.take(Kind::Word, "a parameter")?);
                parser.expect("=")?;
            }
            Ok(Argument { name, value: parser.expr()? })
        })?;
        self.expect(")")?;
        Ok(arguments)
    }

    fn node(&self, start: Span, form: Form<'a>) -> Parsed<Expr<'a>> {
        let height = form.operand_height() + 1;
        self.limit_depth(height)?;
        Ok(Expr { span: self.since(start), height, form })
    }

    fn semicolon(&mut self) -> Parsed<()> {
        self.expect(";").map_err(|mistake| match self.peek(0).kind {
            Kind::Stray => mistake,
            // The next token is usually on a later line, which is not the one to mend.
            _ => Diagnostic::new(self.last(), "expected `;` after this"),
        })
    }

    fn name(&mut self, what: &str) -> Parsed<Name<'a>> {
        if KEYWORDS.contains(&self.peek(0).text) {
            return Err(self.expected(what));
        }
        self.take(Kind::Word, what)
    }
}
