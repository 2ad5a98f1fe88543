//! Speed and mode over time, in block characters.

use safety_wire::Mode;

use crate::{Outcome, Sample};

const COLUMNS: usize = 70;
const ROWS: usize = 5;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// In order of precedence, for a column that covers several modes.
const MARKS: [(Mode, char); 7] = [
    (Mode::Latched, 'L'),
    (Mode::Stop, 'X'),
    (Mode::Override, 'o'),
    (Mode::Slow, '~'),
    (Mode::Run, '='),
    (Mode::Idle, '_'),
    (Mode::Starting, '.'),
];

/// A chart that fits a terminal of 80 columns.
pub fn chart(outcome: &Outcome) -> String {
    let samples = &outcome.samples;
    let top = samples.iter().map(|sample| sample.speed.max(sample.asked)).fold(0.1, f64::max);
    let columns: Vec<&[Sample]> = samples.chunks(samples.len().div_ceil(COLUMNS).max(1)).collect();
    let mut lines = Vec::new();
    for row in (0..ROWS).rev() {
        let bar = |column: &&[Sample]| {
            let mean = column.iter().map(|sample| sample.speed).sum::<f64>() / column.len() as f64;
            EIGHTHS[(((mean / top * ROWS as f64 - row as f64) * 8.0).round() as usize).min(8)]
        };
        let label = match row {
            0 => "0".into(),
            _ if row == ROWS - 1 => format!("{top:.1} m/s"),
            _ => String::new(),
        };
        let line = format!("{label:>8} │{}", columns.iter().map(bar).collect::<String>());
        lines.push(line.trim_end().into());
    }
    let marks = |samples: &[Sample]| -> Vec<_> {
        MARKS.into_iter().filter(|&(mode, _)| samples.iter().any(|s| s.mode == mode)).collect()
    };
    let first = |column: &&[Sample]| marks(column).first().map_or(' ', |&(_, mark)| mark);
    lines.push(format!("    mode │{}", columns.iter().map(first).collect::<String>()));
    let ticks = columns.iter().step_by(10).map(|column| format!("{:.0} s", column[0].time));
    let ticks: String = ticks.map(|tick| format!("{tick:10}")).collect();
    lines.push(format!("{:10}{}", "", ticks.trim_end()));
    let legend = |(mode, mark): (Mode, char)| format!("{mark} {}", mode.name());
    let legend: Vec<String> = marks(samples).into_iter().rev().map(legend).collect();
    lines.push(format!("{:10}{}", "", legend.join("   ")));
    lines.join("\n")
}
