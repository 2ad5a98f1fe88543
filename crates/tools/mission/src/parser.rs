//! From text to the tree. It stops at the first mistake.

use safety_syntax::{Cursor, Diagnostic, Kind, Lexicon, Parse, Parsed, Span, Token};

use crate::ast::{Call, Definition, Expression, File, Form, Process, Setting, Term};

/// Each setting, and how it is written.
pub const SETTINGS: [(&str, &str); 13] = [
    ("start", "start (X, Y)"),
    ("region", "region (X, Y) to (X, Y)"),
    ("goal", "goal (X, Y)"),
    ("within", "within DISTANCE"),
    ("deadline", "deadline SECONDS"),
    ("probability", "probability SHARE"),
    ("step", "step SECONDS"),
    ("waypoints", "waypoints (X, Y), (X, Y)"),
    ("speed", "speed METRES_A_SECOND"),
    ("slip", "slip (ALONG, ACROSS)"),
    ("fix", "fix DEVIATION"),
    ("corridor", "corridor HALF_WIDTH along (X, Y), (X, Y)"),
    ("obstacle", "obstacle (X, Y) radius RADIUS"),
];
/// Each atomic process, how it is written, and how many values it takes.
pub const ATOMS: [(&str, &str, usize); 10] = [
    ("In", "In<port><name>", 0),
    ("Out", "Out<port, value>", 1),
    ("Ran", "Ran<value><name>", 1),
    ("Gtr", "Gtr<a, b>", 2),
    ("Lte", "Lte<a, b>", 2),
    ("Delay", "Delay<seconds>", 1),
    ("At", "At<position>", 1),
    ("Arrive", "Arrive", 0),
    ("Stop", "Stop", 0),
    ("Abort", "Abort", 0),
];
const LEXICON: Lexicon = Lexicon {
    symbols: "( ) < > , ; : | # = + - * / .",
    line_comment: Some("//"),
    block_comment: None,
    comments_nest: false,
    word_signs: ["_", "_"],
    // It takes in any letters that follow, so that `3m` is one mistake and not a number and a name.
    number: |text| {
        let ends = |&(at, c): &(usize, char)| {
            let is_sign = matches!(c, '+' | '-') && text[..at].ends_with(['e', 'E']);
            !(c.is_alphanumeric() || "_.".contains(c) || is_sign)
        };
        text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
    },
};

pub fn parse(text: &str) -> Parsed<File<'_>> {
    let (mut parser, mut file) = (Parser(Cursor::new(LEXICON.tokens(text))), File::default());
    while parser.peek(0).kind != Kind::End {
        parser.statement(&mut file).map_err(|mistake| {
            let line = text[..parser.peek(0).span.start].rsplit(['\n', '\r']).next();
            let is_comment = parser.is("#") || line.is_some_and(|it| it.starts_with('#'));
            let message = "`#` composes processes; a comment starts with `//`";
            if is_comment { Diagnostic::new(parser.peek(0).span, message) } else { mistake }
        })?;
    }
    Ok(file)
}

struct Parser<'a>(Cursor<'a>);

impl<'a> Parse<'a> for Parser<'a> {
    const DEEPEST: usize = 100;

    fn cursor(&self) -> &Cursor<'a> {
        &self.0
    }

    fn cursor_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }

    fn is(&self, text: &str) -> bool {
        self.peek(0).text.eq_ignore_ascii_case(text)
    }
}

impl<'a> Parser<'a> {
    fn statement(&mut self, file: &mut File<'a>) -> Parsed<()> {
        let mut first = self.word("a setting or a definition")?;
        let keyword = first.text.to_lowercase();
        let setting = SETTINGS.iter().find(|(name, _)| *name == keyword);
        let is_repeated = match (keyword.as_str(), setting) {
            _ if matches!(self.peek(0).text, "<" | "=") && first.text != keyword => {
                let parameters = self.parameters("<", ">")?;
                let definition = Definition { parameters, body: self.process(0)? };
                file.processes.insert(first.text, definition).is_some()
                    || ATOMS.iter().any(|atom| atom.0 == first.text)
            }
            ("let", _) => {
                first = self.word("a name")?;
                if SETTINGS.iter().any(|setting| setting.0 == first.text) {
                    return Err(Diagnostic::new(first.span, "this is the name of a setting"));
                }
                let parameters = self.parameters("(", ")")?;
                let definition = Definition { parameters, body: self.expression(0)? };
                file.functions.insert(first.text, definition).is_some()
            }
            ("mission", _) => file.mission.replace(self.process(0)?).is_some(),
            ("config", _) => {
                let path = self.take(Kind::Text, "a path in double quotes")?;
                file.config.replace((path.unquoted(), path.span)).is_some()
            }
            (_, Some(&(name, _))) => {
                self.eat_any(&[":", "="]);
                let mut values = vec![self.expression(0)?];
                while self.eat_any(&[",", "to", "along", "radius"]).is_some() || self.is("(") {
                    values.push(self.expression(0)?);
                }
                let is_repeated = name != "obstacle" && file.setting(name).is_some();
                file.settings.push(Setting { name, span: self.since(first.span), values });
                is_repeated
            }
            _ if self.is("<") => {
                return Err(Diagnostic::new(first.span, "a process's name has a capital letter"));
            }
            _ => {
                let known = SETTINGS.iter().map(|it| it.0).chain(["let", "mission", "config"]);
                return Err(Diagnostic::unknown(first.span, "setting", first.text, known));
            }
        };
        let repeated = || Diagnostic::new(first.span, format!("`{}` exists already", first.text));
        if is_repeated { Err(repeated()) } else { Ok(()) }
    }

    /// Those of a definition, and its `=`.
    fn parameters(&mut self, open: &str, close: &str) -> Parsed<Vec<&'a str>> {
        let names = self.list(open, close, |parser| Ok(parser.word("a name")?.text))?;
        self.expect("=")?;
        Ok(names)
    }

    /// `|` binds least, then `#`, then `;`.
    fn process(&mut self, level: usize) -> Parsed<Process<'a>> {
        let start = self.peek(0).span;
        let Some(operator) = ["|", "#", ";"].get(level) else { return self.operand() };
        let mut parts = self.separated(operator, |parser| parser.process(level + 1))?;
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let form = [Form::Parallel, Form::Disabling, Form::Sequence][level](parts);
        Ok(Process { span: self.since(start), form })
    }

    fn operand(&mut self) -> Parsed<Process<'a>> {
        if self.eat("(") {
            let inner = self.nested(|parser| parser.process(0))?;
            return self.expect(")").map(|()| inner);
        }
        let Token { text: name, span, .. } = self.word("a process")?;
        let mut arguments = self.list("<", ">", |parser| parser.expression(0))?;
        let results = self.list("<", ">", |parser| Ok(parser.word("a name")?.text))?;
        let (span, has_port) = (self.since(span), matches!(name, "In" | "Out"));
        let mut port = "";
        if has_port
            && let Some(Term::Apply(word, none)) = arguments.first().map(|first| &first.term)
            && none.is_empty()
        {
            port = word;
            arguments.remove(0);
        }
        let fits = results.len() == usize::from(matches!(name, "In" | "Ran"));
        match ATOMS.iter().find(|atom| atom.0 == name) {
            Some((_, form, count))
                if !fits || arguments.len() != *count || has_port == port.is_empty() =>
            {
                Err(Diagnostic::new(span, format!("write it as `{form}`")))
            }
            None if !fits => Err(Diagnostic::new(span, "only `In` and `Ran` have a result")),
            _ => {
                let result = results.first().copied().unwrap_or_default();
                Ok(Process { span, form: Form::Call(Call { name, port, arguments, result }) })
            }
        }
    }

    fn expression(&mut self, level: usize) -> Parsed<Expression<'a>> {
        let Some(operators) = [["+", "-"], ["*", "/"]].get(level) else { return self.factor() };
        let (start, depth) = (self.peek(0).span, self.0.depth);
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = self.eat_any(operators) {
            self.descend()?;
            let right = self.expression(level + 1)?;
            left = self.apply(start, operator, vec![left, right]);
        }
        self.0.depth = depth;
        Ok(left)
    }

    fn factor(&mut self) -> Parsed<Expression<'a>> {
        self.descend()?;
        let Token { kind, text, span } = self.peek(0);
        let mut value = if self.eat("-") {
            let operands = vec![Expression { span, term: Term::Number(-1.0) }, self.factor()?];
            self.apply(span, "*", operands)
        } else if self.eat("|") {
            let inner = self.expression(0)?;
            self.expect("|")?;
            self.apply(span, "length", vec![inner])
        } else if text == "(" {
            let mut parts = self.list("(", ")", |parser| parser.expression(0))?;
            if parts.len() == 1 { parts.remove(0) } else { self.apply(span, "pair", parts) }
        } else if kind == Kind::Word {
            self.advance();
            let arguments = self.list("(", ")", |parser| parser.expression(0))?;
            self.apply(span, text, arguments)
        } else {
            let number = text.parse().ok().filter(|number: &f64| number.is_finite());
            let number = number.ok_or_else(|| self.expected("a number, a name or `(`"))?;
            self.advance();
            Expression { span, term: Term::Number(number) }
        };
        if self.eat(".") {
            let Some(part) = [("x", ".x"), ("y", ".y")].iter().find(|it| self.eat(it.0)) else {
                return Err(self.expected("`x` or `y`"));
            };
            value = self.apply(span, part.1, vec![value]);
        }
        self.0.depth -= 1;
        Ok(value)
    }

    /// Items between commas; none if `open` does not come next.
    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        if !self.eat(open) {
            return Ok(Vec::new());
        }
        let items = self.separated(",", item)?;
        self.expect(close).map(|()| items)
    }

    fn apply(&self, start: Span, name: &'a str, arguments: Vec<Expression<'a>>) -> Expression<'a> {
        Expression { span: self.since(start), term: Term::Apply(name, arguments) }
    }

    fn word(&mut self, what: &str) -> Parsed<Token<'a>> {
        self.take(Kind::Word, what)
    }
}
