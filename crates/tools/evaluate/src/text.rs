//! A replay's outcome for people. The result comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use safety_suite::Stop;

use crate::fleet::{Change, Totals};
use crate::{
    BagOutcome, Baseline, CommandSource, Detection, Fleet, Origin, Outcome, Score, TopicCount,
    Verdict,
};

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
        for sentence in outcome.method() {
            writeln!(f, "{}", OneLine(&sentence))?;
        }
        list(f, "Stops", outcome.summary.stops.iter().map(stop))?;
        write!(f, "\n{}", totals(outcome))?;
        if !outcome.injected.is_empty() {
            writeln!(f)?;
            let faults =
                outcome.injected.iter().map(|fault| format!("  {}", OneLine(&detection(fault))));
            write!(f, "\nInjected faults:\n{}", faults.collect::<Vec<_>>().join("\n"))?;
        }
        if let Some(Baseline { summary, score, added, removed, moved, .. }) = &outcome.baseline {
            let changes = (added.iter().map(|it| ("new".into(), it)))
                .chain(removed.iter().map(|it| ("gone".into(), it)))
                .chain(moved.iter().map(|it| (format!("{:+.2} s", it.later_s), &it.stop)));
            let mut changes: Vec<(String, &Stop)> = changes.collect();
            changes.sort_by(|a, b| a.1.start_s.total_cmp(&b.1.start_s));
            writeln!(f)?;
            list(
                f,
                "Changed stops",
                changes.iter().map(|(how, it)| format!("{how:8} {}", stop(it))),
            )?;
            let totals = Totals { score: score.clone(), ..Totals::of([summary]) };
            let (added, removed, moved) = (added.len(), removed.len(), moved.len());
            write!(f, "\n{}", Change { totals, added, removed, moved })?;
        }
        let Some(score) = &outcome.score else { return Ok(()) };
        let failed = score.findings.iter().filter(|it| it.verdict != Verdict::Hit).map(|it| {
            format!(
                "{:7.2} to {:7.2} s  {:8}  {}",
                it.from_s,
                it.until_s,
                it.verdict.name(),
                it.text
            )
        });
        writeln!(f)?;
        list(f, "Not as expected", failed)?;
        write!(f, "\n{score}")
    }
}

impl Outcome {
    /// Sentences on how it was replayed.
    pub(crate) fn method(&self) -> Vec<String> {
        let recorded = (self.configuration == Some(Origin::Recorded))
            .then(|| "The configuration is the one that the suite recorded in the bag.".into());
        let set =
            (!self.settings.is_empty()).then(|| format!("Set: {}.", self.settings.join(", ")));
        let resets = self.recorded_resets.then(|| "A latch lasts until a recorded reset.".into());
        let command = self.command.as_ref().and_then(|source| {
            let (what, topic) = match source {
                CommandSource::Input(topic) => ("recorded input", topic),
                CommandSource::Output(topic) => ("recorded output", topic),
                CommandSource::Odometry(topic) => ("measured velocity", topic),
                CommandSource::Simulated(_) => return None,
            };
            Some(format!("The command is the {what} on {topic}, in open loop."))
        });
        [recorded, set, resets, command].into_iter().flatten().collect()
    }
}

fn stop(Stop { start_s, end_s, kind, cause, latched, .. }: &Stop) -> String {
    let latched = if *latched { " (latched)" } else { "" };
    format!("{start_s:7.2} to {end_s:7.2} s  {kind:8}  {cause}{latched}")
}

fn detection(fault: &Detection) -> String {
    let Detection { kind, source, from_s, messages, check, delay_s, stop_delay_s, .. } = fault;
    let result = match (check.as_ref().zip(*delay_s), stop_delay_s) {
        (Some((check, delay)), Some(stop)) => {
            format!("detected by {check} after {delay:.2} s, stopped after {stop:.2} s")
        }
        (Some((check, delay)), None) => format!("detected by {check} after {delay:.2} s, no stop"),
        (None, _) if *messages == 0 => "it changed no message".into(),
        (None, _) => "NOT DETECTED".into(),
    };
    format!("{from_s:7.2} s  {kind} on {source}: {result}")
}

impl Display for Fleet<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "All bags:")?;
        for BagOutcome { bag, outcome } in self.bags {
            let (bag, incomplete) =
                (OneLine(bag), if outcome.complete { "" } else { " (incomplete)" });
            if outcome.error.is_some() {
                writeln!(f, "  {bag}: not evaluated")?;
                continue;
            }
            writeln!(f, "  {bag}{incomplete}: {}", totals(outcome))?;
            let warnings = outcome.warnings.len();
            let warnings =
                (warnings > 0).then(|| format!("warnings in its own report: {warnings}"));
            let failed = outcome.score.iter().filter(|it| !it.passed).map(Score::to_string);
            for line in
                warnings.into_iter().chain(outcome.injected.iter().map(detection)).chain(failed)
            {
                writeln!(f, "    {}", OneLine(&line))?;
            }
        }
        match self.bags.iter().filter(|bag| bag.outcome.error.is_none()).count() {
            0 => write!(f, "No bag was evaluated.")?,
            count => write!(f, "{count} of {}: {}", self.bags.len(), self.totals)?,
        }
        self.baseline.iter().try_for_each(|change| write!(f, "\n{change}"))?;
        self.totals.score.iter().try_for_each(|score| write!(f, "\n{score}"))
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

/// One bag's, in which no stop for an obstacle must not pass for a clear way.
fn totals(outcome: &Outcome) -> String {
    let caveat = if outcome.command.is_none() { "; obstacles were not evaluated" } else { "" };
    format!("{}{caveat}", Totals::of([&outcome.summary]))
}

impl Display for Totals {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { duration_s, slow_s, stopped_s, stops: [startup, obstacle, fault], .. } = self;
        write!(
            f,
            "{duration_s:.1} s, stopped for {stopped_s:.1} s and slowed for {slow_s:.1} s; \
             stops: {startup} startup, {obstacle} obstacle, {fault} fault"
        )
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { totals, added, removed, moved } = self;
        writeln!(f, "The baseline: {totals}")?;
        totals.score.iter().try_for_each(|score| writeln!(f, "The baseline's score: {score}"))?;
        write!(f, "Since the baseline, stops: {added} new, {removed} gone, {moved} moved")
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { passed, hit, late, missed, false_stops, .. } = self;
        let verdict = if *passed { "PASSED" } else { "FAILED" };
        write!(f, "{verdict}: {hit} hit, {missed} missed, {late} late, {false_stops} false")?;
        for (rate, unit) in [(self.false_per_hour, "hour"), (self.false_per_km, "km")] {
            rate.iter().try_for_each(|rate| write!(f, ", {rate:.2} false per {unit}"))?;
        }
        Ok(())
    }
}
