//! Parses a formula, with RTAMT's order of operators, and reduces its shorthands.

use safety_syntax::{Diagnostic, Span};

use crate::formula::{Arithmetic, Comparison, Formula, Logic, Node, Reach, certain};
use crate::lexer::{Token, tokens};

/// Far more than anyone writes, and little enough for the stack and for memory.
const MAX_DEPTH: usize = 200;
const MAX_TOKENS: usize = 10_000;

/// The operators between two operands, from the loosest. The empty level is the temporal prefixes'.
#[rustfmt::skip]
const LEVELS: [&[&str]; 12] = [
    &["xor"], &["iff"], &["implies"], &["or"], &["and"], &["since"], &["unless"], &["until"], &[],
    &["<", "<=", ">", ">=", "==", "!="], &["+", "-"], &["*", "/"],
];
const PREFIX: usize = 8;
const FUNCTIONS: [&str; 8] = ["abs", "sqrt", "exp", "ln", "pow", "log", "rise", "fall"];
const UNITS: [(&str, f64); 5] = [("s", 1.0), ("ms", 1e3), ("us", 1e6), ("ns", 1e9), ("ps", 1e12)];

type Parsed<T = usize> = Result<T, Diagnostic>;

pub(crate) fn parse(text: &str) -> Parsed<Formula> {
    let formula = Formula { text: text.to_owned(), nodes: Vec::new(), signals: Vec::new() };
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0, formula };
    if let Some((_, span)) = parser.tokens.get(MAX_TOKENS) {
        return Err(Diagnostic::new(*span, format!("a formula has at most {MAX_TOKENS} parts")));
    }
    // RTAMT's `out = ...`. `x = 1` is a mistyped comparison instead.
    let named = matches!(parser.tokens[..], [(Token::Name(_), _), (Token::Sign("="), _), ..]);
    parser.at = if named { 2 } else { 0 };
    let whole = parser.expression(0)?;
    if named && parser.is_number(whole) {
        return Err(Diagnostic::new(parser.tokens[1].1, "write `==` to compare"));
    }
    parser.truth(whole);
    parser.take(";");
    match parser.peek() {
        (Token::End, _) => Ok(parser.formula),
        (Token::Sign("="), span) => Err(Diagnostic::new(span, "write `==` to compare")),
        (_, span) => Err(Diagnostic::new(span, "expected an operator or the formula's end")),
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Span)>,
    at: usize,
    depth: usize,
    formula: Formula,
}

impl<'a> Parser<'a> {
    fn expression(&mut self, loosest: usize) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("a formula nests at most {MAX_DEPTH} deep");
            return Err(Diagnostic::new(self.peek().1, message));
        }
        let mut left = self.operand()?;
        while let (Token::Sign(sign), span) = self.peek()
            && let Some(level) = LEVELS.iter().position(|signs| signs.contains(&sign))
            && level >= loosest
        {
            self.at += 1;
            left = if level > PREFIX {
                let right = self.expression(level + 1)?;
                self.calculate(sign, span, left, right)?
            } else {
                self.connect(sign, span, left, level)?
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn connect(&mut self, sign: &str, span: Span, left: usize, level: usize) -> Parsed {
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

    fn calculate(&mut self, sign: &str, span: Span, a: usize, b: usize) -> Parsed {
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

    fn operand(&mut self) -> Parsed {
        let (token, span) = self.peek();
        self.at += usize::from(token != Token::End);
        let node = match token {
            Token::Number(number) => Node::Number(number),
            Token::Name(name) if self.take("(") => return self.call(name, span),
            Token::Name(name) => {
                let signals = &mut self.formula.signals;
                Node::Signal(signals.iter().position(|(known, _)| known == name).unwrap_or_else(
                    || {
                        signals.push((name.to_owned(), span));
                        signals.len() - 1
                    },
                ))
            }
            Token::Sign("(") => {
                let inner = self.expression(0)?;
                return self.expect(")").map(|()| inner);
            }
            Token::Sign("+") => return self.expression(LEVELS.len()),
            Token::Sign("-") => {
                let of = self.expression(LEVELS.len())?;
                return self.calculate("-", span, of, of);
            }
            Token::Sign(word @ ("true" | "false")) => Node::Number(certain(word == "true")),
            Token::Sign("not") => Node::Not(self.governed(span)?),
            Token::Sign(word @ ("always" | "eventually" | "historically" | "once")) => {
                let reach = self.reach(matches!(word, "historically" | "once"), span)?;
                let all = matches!(word, "always" | "historically");
                Node::Window { all, reach, of: self.governed(span)? }
            }
            Token::Sign(word @ ("next" | "prev" | "s_next" | "s_prev")) => {
                let (past, edge) = (word.ends_with("prev"), !word.starts_with("s_"));
                Node::Shift { past, edge, of: self.governed(span)? }
            }
            _ => return Err(Diagnostic::new(span, "expected a signal, a number or `(`")),
        };
        Ok(self.add(node))
    }

    /// The formula after the prefix operator at `span`.
    fn governed(&mut self, span: Span) -> Parsed {
        if let (Token::Sign(sign), _) = self.peek()
            && (sign == ")" || sign == "*" || sign == "/" || LEVELS[PREFIX + 1].contains(&sign))
        {
            let word = &self.formula.text[span.range()];
            let message =
                format!("`{word}` is an operator; write \"{word}\" for a signal so named");
            return Err(Diagnostic::new(span, message));
        }
        let of = self.expression(PREFIX)?;
        Ok(self.truth(of))
    }

    fn call(&mut self, name: &str, span: Span) -> Parsed {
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
        if !self.take("[") {
            return Ok(Reach { past, from: 0.0, to: f64::INFINITY, timed: false, span });
        }
        let (from, from_unit) = self.bound()?;
        self.expect(",")?;
        let (to, to_unit) = self.bound()?;
        let span = span.to(self.peek().1);
        self.expect("]")?;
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
        let (Token::Number(number @ ..=f64::MAX), _) = self.peek() else {
            return Err(Diagnostic::new(self.peek().1, "a bound is a number, 0 or more"));
        };
        self.at += 1;
        let (Token::Name(name), span) = self.peek() else { return Ok((number, None)) };
        self.at += 1;
        match UNITS.iter().find(|(unit, _)| *unit == name) {
            Some((_, per_second)) => Ok((number, Some(*per_second))),
            None => Err(Diagnostic::new(span, "the units are s, ms, us, ns and ps")),
        }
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

    fn peek(&self) -> (Token<'a>, Span) {
        self.tokens[self.at]
    }

    fn take(&mut self, sign: &'static str) -> bool {
        let found = self.peek().0 == Token::Sign(sign);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &'static str) -> Parsed<()> {
        match self.peek() {
            _ if self.take(sign) => Ok(()),
            (Token::Sign("="), span) => Err(Diagnostic::new(span, "write `==` to compare")),
            (_, span) => Err(Diagnostic::new(span, format!("expected `{sign}`"))),
        }
    }
}
