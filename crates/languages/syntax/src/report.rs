//! Messages that point at a place.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::Span;

/// More messages than this are mostly echoes of the first ones.
const MAX_SHOWN: usize = 20;

/// One mistake and its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    span: Span,
    message: String,
    hint: Option<String>,
}

impl Diagnostic {
    /// A mistake at `span`.
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), hint: None }
    }

    /// `name` is none of the `known` names of its `kind`. The nearest one is suggested.
    pub fn unknown<'a>(
        span: Span,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let hint = Some(suggest(name, known));
        Self { span, message: format!("unknown {kind} `{name}`"), hint }
    }
}

/// Names the known word that is nearest to an unknown one.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match known.into_iter().max_by(|a, b| likeness(unknown, a).total_cmp(&likeness(unknown, b))) {
        Some(nearest) => format!("the nearest known one is `{nearest}`"),
        None => "none is known".into(),
    }
}

/// How alike two words are, from 0 to 1.
pub fn likeness(unknown: &str, known: &str) -> f64 {
    let unknown: String = unknown.chars().take(100).collect();
    strsim::jaro_winkler(&unknown.to_lowercase(), &known.to_lowercase())
}

/// A file's mistakes, each shown with its file, line, column and source line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Report(String);

impl Report {
    /// Renders `diagnostics`, whose spans are in `text`, from the top of the file down.
    pub fn new(file_name: &str, text: &str, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        let render = |diagnostic: &Diagnostic| {
            let mark = AnnotationKind::Primary.span(diagnostic.span.range());
            let snippet = Snippet::source(text)
                .path(file_name)
                .annotation(mark.label(diagnostic.hint.as_deref()));
            let title = Level::ERROR.no_name().primary_title(&diagnostic.message);
            Renderer::plain().render(&[title.element(snippet)])
        };
        let mut parts: Vec<_> = diagnostics.iter().take(MAX_SHOWN).map(render).collect();
        if diagnostics.len() > MAX_SHOWN {
            parts.push(format!("and {} more", diagnostics.len() - MAX_SHOWN));
        }
        Self(parts.join("\n\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_names_file_line_column_and_the_nearest_name() {
        let span = Span { start: 8, end: 12 };
        let mistake = Diagnostic::unknown(span, "colour", "gren", ["red", "green"]);
        let report = Report::new("a.txt", "one\ntwo gren\n", vec![mistake]).to_string();
        for part in ["unknown colour `gren`", "a.txt:2:5", "two gren", "`green`"] {
            assert!(report.contains(part), "{report}");
        }
    }

    #[test]
    fn with_no_known_name_none_is_suggested() {
        assert_eq!(suggest("gren", []), "none is known");
    }

    #[test]
    fn a_long_report_is_cut_short() {
        let mistakes = vec![Diagnostic::new(Span::default(), "no"); MAX_SHOWN + 3];
        assert!(Report::new("a.txt", "", mistakes).to_string().ends_with("and 3 more"));
    }
}
