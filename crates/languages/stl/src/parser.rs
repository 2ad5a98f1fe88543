//! Parses a formula, with RTAMT's order of operators, and reduces its shorthands.

use safety_syntax::{Cursor, Diagnostic, Kind, Parse, Parsed, Span, Token};

use crate::formula::{Arithmetic, Comparison, Formula, Logic, Node, Reach, certain};
use crate::lexer::tokens;

/// Far more than anyone writes, and little enough for memory.
const MAX_TOKENS: usize = 10_000;

/// The operators between two operands, from the loosest. The empty level is the temporal prefixes'.
#[rustfmt::skip]
const LEVELS: [&[&str]; 12] = [
    &["xor"], &["iff"], &["implies"], &["or"], &["and"], &["since"], &["unless"], &["until"], &[],
    &["<", "<=", ">", ">=", "==", "!="], &["+", "-"], &["*", "/"],
];
const PREFIX: usize = 8;
const COMPARE: &str = "write `==` to compare";
const FUNCTIONS: [&str; 8] = ["abs", "sqrt", "exp", "ln", "pow", "log", "rise", "fall"];
const UNITS: [(&str, f64); 5] = [("s", 1.0), ("ms", 1e3), ("us", 1e6), ("ns", 1e9), ("ps", 1e12)];

pub(crate) fn parse(text: &str) -> Parsed<Formula> {
    let formula = Formula { text: text.to_owned(), nodes: Vec::new(), signals: Vec::new() };
    let tokens = tokens(text);
    if let Some(Token { span, .. }) = tokens.get(MAX_TOKENS) {
        return Err(Diagnostic::new(*span, format!("a formula has at most {MAX_TOKENS} parts")));
    }
    let mut parser = Parser { cursor: Cursor::new(tokens), formula };
    // RTAMT's `out = ...`. `x = 1` is a mistyped comparison instead.
    let (first, second) = (parser.peek(0), parser.peek(1));
    let named = matches!(first.kind, Kind::Word | Kind::Text) && second.text == "=";
    parser.cursor.at = if named { 2 } else { 0 };
    let whole = parser.expression(0)?;
    if named && parser.is_number(whole) {
        return Err(Diagnostic::new(second.span, COMPARE));
    }
    parser.truth(whole);
    parser.eat(";");
    parser.take(Kind::End, "an operator or the formula's end").map(|_| parser.formula)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    formula: Formula,
}

impl<'a> Parse<'a> for Parser<'a> {
    const DEEPEST: usize = 200;

    fn cursor(&self) -> &Cursor<'a> {
        &self.cursor
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl Parser<'_> {
    fn expression(&mut self, loosest: usize) -> Parsed<usize> {
        self.descend()?;
        let mut left = self.operand()?;
        while let Token { kind: Kind::Symbol, text: sign, span } = self.peek(0)
            && let Some(level) = LEVELS.iter().position(|signs| signs.contains(&sign))
            && level >= loosest
        {
            self.advance();
            left = if level > PREFIX {
                let right = self.expression(level + 1)?;
                self.calculate(sign, span, left, right)?
            } else {
                self.connect(sign, span, left, level)?
            };
        }
        self.cursor.depth -= 1;
        if self.is("=") { Err(Diagnostic::new(self.peek(0).span, COMPARE)) } else { Ok(left) }
    }

    fn connect(&mut self, sign: &str, span: Span, left: usize, level: usize) -> Parsed<usize> {
        let temporal = matches!(sign, "until" | "unless" | "since");
        let reach = temporal.then(|| self.reach(sign == "since", span)).transpose()?;
        let right = self.expression(level + 1)?;
        let (left, right) = (self.truth(left), self.truth(right));
        let node = match (sign, reach) {
            ("unless", Some(reach)) => {
                let throughout = Reach { from: 0.0, ..reach };
                let kept = self.add(Node::Window { all: true, reach: throughout, of: left });
                Node::Logic(
                    Logic::Or,
                    kept,
                    self.add(Node::Until { reach, hold: left, goal: right }),
                )
            }
            (_, Some(reach)) => Node::Until { reach, hold: left, goal: right },
            ("and", _) => Node::Logic(Logic::And, left, right),
            ("or", _) => Node::Logic(Logic::Or, left, right),
            ("implies", _) => Node::Logic(Logic::Or, self.add(Node::Not(left)), right),
            ("iff", _) => Node::Logic(Logic::Iff, left, right),
            _ => Node::Not(self.add(Node::Logic(Logic::Iff, left, right))),
        };
        Ok(self.add(node))
    }

    fn calculate(&mut self, sign: &str, span: Span, a: usize, b: usize) -> Parsed<usize> {
        if !self.is_number(a) || !self.is_number(b) {
            let message = format!("`{sign}` needs numbers; join comparisons with `and` or `or`");
            return Err(Diagnostic::new(span, message));
        }
        let arithmetic = |operator| Node::Arithmetic(operator, a, b);
        let node = match sign {
            ">" => Node::Compare(Comparison::Above, a, b),
            ">=" => Node::Compare(Comparison::AtLeast, a, b),
            "<" => Node::Compare(Comparison::Above, b, a),
            "<=" => Node::Compare(Comparison::AtLeast, b, a),
            "==" => Node::Compare(Comparison::Equal, a, b),
            "!=" => Node::Not(self.add(Node::Compare(Comparison::Equal, a, b))),
            "+" => arithmetic(Arithmetic::Add),
            "-" if a == b => arithmetic(Arithmetic::Negate),
            "-" => arithmetic(Arithmetic::Subtract),
            "*" => arithmetic(Arithmetic::Multiply),
            "/" => arithmetic(Arithmetic::Divide),
            "pow" => arithmetic(Arithmetic::Power),
            "log" => arithmetic(Arithmetic::Log),
            "abs" => arithmetic(Arithmetic::Abs),
            "sqrt" => arithmetic(Arithmetic::Sqrt),
            "exp" => arithmetic(Arithmetic::Exp),
            _ => arithmetic(Arithmetic::Ln),
        };
        Ok(self.add(node))
    }

    fn operand(&mut self) -> Parsed<usize> {
        let token @ Token { kind, text, span } = self.peek(0);
        if kind == Kind::Number {
            return self.number().map(|number| self.add(Node::Number(number)));
        }
        let at = self.cursor.at;
        self.advance();
        let node = match text {
            _ if matches!(kind, Kind::Word | Kind::Text) => {
                let name = token.unquoted();
                if self.eat("(") {
                    return self.call(name, span);
                }
                let signals = &mut self.formula.signals;
                let known = signals.iter().position(|(known, _)| known == name);
                Node::Signal(known.unwrap_or_else(|| {
                    signals.push((name.to_owned(), span));
                    signals.len() - 1
                }))
            }
            "(" => {
                let inner = self.expression(0)?;
                return self.expect(")").map(|()| inner);
            }
            "+" => return self.expression(LEVELS.len()),
            "-" => {
                let of = self.expression(LEVELS.len())?;
                return self.calculate("-", span, of, of);
            }
            word @ ("true" | "false") => Node::Number(certain(word == "true")),
            "not" => Node::Not(self.governed(span)?),
            word @ ("always" | "eventually" | "historically" | "once") => {
                let reach = self.reach(matches!(word, "historically" | "once"), span)?;
                let all = matches!(word, "always" | "historically");
                Node::Window { all, reach, of: self.governed(span)? }
            }
            word @ ("next" | "prev" | "s_next" | "s_prev") => {
                let (past, edge) = (word.ends_with("prev"), !word.starts_with("s_"));
                Node::Shift { past, edge, of: self.governed(span)? }
            }
            _ => {
                self.cursor.at = at;
                return Err(self.expected("a signal, a number or `(`"));
            }
        };
        Ok(self.add(node))
    }

    /// The formula after the prefix operator at `span`.
    fn governed(&mut self, span: Span) -> Parsed<usize> {
        if [")", "*", "/"].iter().chain(LEVELS[PREFIX + 1]).any(|sign| self.is(sign)) {
            let word = &self.formula.text[span.range()];
            let message =
                format!("`{word}` is an operator; write \"{word}\" for a signal so named");
            return Err(Diagnostic::new(span, message));
        }
        let of = self.expression(PREFIX)?;
        Ok(self.truth(of))
    }

    fn call(&mut self, name: &str, span: Span) -> Parsed<usize> {
        let known = FUNCTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        let others = FUNCTIONS.into_iter().chain(["always", "eventually", "historically", "once"]);
        let name = known.ok_or_else(|| Diagnostic::unknown(span, "function", name, others))?;
        let first = self.expression(0)?;
        let mut second = first;
        if matches!(name, "pow" | "log") {
            self.expect(",")?;
            second = self.expression(0)?;
        }
        self.expect(")")?;
        if !matches!(name, "rise" | "fall") {
            return self.calculate(name, span, first, second);
        }
        let of = self.truth(first);
        let not = self.add(Node::Not(of));
        let (before, now) = if name == "rise" { (not, of) } else { (of, not) };
        let before = self.add(Node::Shift { past: true, edge: true, of: before });
        Ok(self.add(Node::Logic(Logic::And, before, now)))
    }

    /// The bounds after the operator at `span`, if it has any.
    fn reach(&mut self, past: bool, span: Span) -> Parsed<Reach> {
        if !self.eat("[") {
            return Ok(Reach { past, from: 0.0, to: f64::INFINITY, timed: false, span });
        }
        let (from, from_unit) = self.bound()?;
        self.expect(",")?;
        let (to, to_unit) = self.bound()?;
        self.expect("]")?;
        let span = self.since(span);
        // A unit on one bound serves both.
        let from = from / from_unit.or(to_unit).unwrap_or(1.0);
        let to = to / to_unit.or(from_unit).unwrap_or(1.0);
        if from > to {
            return Err(Diagnostic::new(span, "the first bound is beyond the second"));
        }
        Ok(Reach { past, from, to, timed: from_unit.or(to_unit).is_some(), span })
    }

    /// A bound, and how many of its unit make a second.
    fn bound(&mut self) -> Parsed<(f64, Option<f64>)> {
        let number = self.number()?;
        if number.is_infinite() {
            return Err(Diagnostic::new(self.last(), "this number is too large"));
        } else if self.peek(0).kind != Kind::Word {
            return Ok((number, None));
        }
        let Token { text: name, span, .. } = self.advance();
        match UNITS.iter().find(|(unit, _)| *unit == name) {
            Some((_, per_second)) => Ok((number, Some(*per_second))),
            None => Err(Diagnostic::new(span, "the units are s, ms, us, ns and ps")),
        }
    }

    fn number(&mut self) -> Parsed<f64> {
        let Token { text, span, .. } = self.take(Kind::Number, "a number, 0 or more")?;
        text.replace('_', "").parse().map_err(|_| Diagnostic::new(span, "this is no number"))
    }

    fn is_number(&self, node: usize) -> bool {
        matches!(self.formula.nodes[node], Node::Number(_) | Node::Signal(_) | Node::Arithmetic(..))
    }

    /// A number stands for the truth that it is above zero.
    fn truth(&mut self, node: usize) -> usize {
        if !self.is_number(node) {
            return node;
        }
        let zero = self.add(Node::Number(0.0));
        self.add(Node::Compare(Comparison::Above, node, zero))
    }

    fn add(&mut self, node: Node) -> usize {
        self.formula.nodes.push(node);
        self.formula.nodes.len() - 1
    }
}
