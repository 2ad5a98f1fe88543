//! A replay's outcome for people. The result comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use safety_suite::{Stop, Summary};

use crate::{BagOutcome, CommandSource, Fleet, Origin, TopicCount};

impl Display for BagOutcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { bag, outcome } = self;
        writeln!(f, "{}", OneLine(bag))?;
        let width = |of: fn(&TopicCount) -> &str| {
            // A formatter refuses a width of more than 16 bits.
            outcome.topics.iter().map(|topic| of(topic).len()).max().unwrap_or(0).min(60)
        };
        let (names, types) = (width(|topic| &topic.name), width(|topic| &topic.type_name));
        let topics = outcome.topics.iter().map(|topic| {
            let TopicCount { name, type_name, messages, rejected, .. } = topic;
            let mark = if topic.used { '*' } else { ' ' };
            let why = topic.first_rejection.iter();
            let why: String =
                why.map(|why| format!(", {rejected} rejected; first: {why}")).collect();
            format!("{mark} {name:names$}  {type_name:types$} {messages:7}{why}")
        });
        list(f, "Topics and their messages (* is used)", topics)?;
        list(f, "Assumed, for want of a configuration (see `safety init`)", &outcome.assumptions)?;
        list(f, "Warnings", outcome.warnings.iter().flat_map(|warning| warning.lines()))?;
        list(f, "The bag is incomplete", &outcome.damage)?;
        if outcome.error.is_some() {
            return write!(f, "\nThis bag was not evaluated.");
        }
        writeln!(f)?;
        if outcome.configuration == Some(Origin::Recorded) {
            writeln!(f, "The configuration is the one that the suite recorded in the bag.")?;
        }
        if let Some(source) = &outcome.command {
            let (what, topic) = match source {
                CommandSource::Input(topic) => ("recorded input", topic),
                CommandSource::Output(topic) => ("recorded output", topic),
                CommandSource::Odometry(topic) => ("measured velocity", topic),
            };
            writeln!(f, "The command is the {what} on {}, in open loop.", OneLine(topic))?;
        }
        let stops = outcome.summary.stops.iter().map(|stop| {
            let Stop { start_s, end_s, kind, cause, .. } = stop;
            let latched = if stop.latched { " (latched)" } else { "" };
            format!("{start_s:7.2} to {end_s:7.2} s  {kind:8}  {cause}{latched}")
        });
        list(f, "Stops", stops)?;
        write!(f, "\n{}", Totals(&outcome.summary))
    }
}

impl Display for Fleet<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "All bags:")?;
        for BagOutcome { bag, outcome } in self.bags {
            let incomplete = if outcome.complete { "" } else { " (incomplete)" };
            match &outcome.error {
                Some(_) => writeln!(f, "  {}: not evaluated", OneLine(bag))?,
                None => {
                    writeln!(f, "  {}{incomplete}: {}", OneLine(bag), Totals(&outcome.summary))?
                }
            }
        }
        match self.bags.iter().filter(|bag| bag.outcome.error.is_none()).count() {
            0 => write!(f, "No bag was evaluated."),
            count => write!(f, "{count} of {}: {}", self.bags.len(), Totals(&self.summary())),
        }
    }
}

fn list(
    f: &mut Formatter<'_>,
    title: &str,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> fmt::Result {
    for (index, line) in lines.into_iter().enumerate() {
        if index == 0 {
            writeln!(f, "\n{title}:")?;
        }
        writeln!(f, "  {}", OneLine(line.as_ref()))?;
    }
    Ok(())
}

/// Text from a bag, which must not pass for a line of ours.
struct OneLine<'a>(&'a str);

impl Display for OneLine<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replace('\n', "\\n"))
    }
}

struct Totals<'a>(&'a Summary);

impl Display for Totals<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Summary { duration_s, slow_s, stops } = self.0;
        let stopped = stops.iter().fold(0.0, |sum, stop| sum + (stop.end_s - stop.start_s));
        let count = |kind| stops.iter().filter(|stop| stop.kind == kind).count();
        write!(
            f,
            "{duration_s:.1} s, stopped for {stopped:.1} s and slowed for {slow_s:.1} s; \
             stops: {} startup, {} obstacle, {} fault",
            count("startup"),
            count("obstacle"),
            count("fault")
        )
    }
}
