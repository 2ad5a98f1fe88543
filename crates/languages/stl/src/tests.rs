//! All three evaluators against reference cases and against the definitions, read directly.

use std::path::Path;

use fastrand::Rng;

use crate::{Formula, Monitor, Trace, TraceError, Undefined, Watch};

const INF: f64 = f64::INFINITY;

/// A formula as the definitions have it. It shares nothing with the parser's.
enum Tree {
    /// A signal, a comparison and a number.
    Atom(usize, &'static str, f64),
    One(&'static str, Option<(u32, u32)>, Box<Tree>),
    Two(&'static str, Option<(u32, u32)>, Box<Tree>, Box<Tree>),
}

/// Signals at these times. With `known`, a value is 1 for true, -1 for false, and 0 where it
/// depends on samples from that one on.
struct Run<'a> {
    times: &'a [f64],
    signals: &'a [Vec<f64>; 2],
    known: Option<usize>,
}

impl Tree {
    fn random(rng: &mut Rng, depth: u32, online: bool) -> Self {
        if depth == 0 {
            let comparison = ["<", "<=", ">", ">=", "==", "!=="][rng.usize(..6)];
            return Self::Atom(rng.usize(..2), comparison, rng.i8(-2..=2).into());
        }
        let words = "not next prev s_next s_prev rise fall always eventually historically once \
                     until since unless and or implies iff xor";
        let index = rng.usize(..19);
        let word = words.split(' ').nth(index).unwrap();
        let needs_bounds = online && !["historically", "once", "since"].contains(&word);
        let from = rng.u32(..4);
        let bounds = ((7..14).contains(&index) && (needs_bounds || rng.u8(..4) > 0))
            .then(|| (from, from + rng.u32(..6)));
        let mut operand = || {
            let depth = rng.u32(depth.saturating_sub(2)..depth);
            Box::new(Self::random(rng, depth, online))
        };
        match index {
            ..11 => Self::One(word, bounds, operand()),
            _ => Self::Two(word, bounds, operand(), operand()),
        }
    }

    fn text(&self) -> String {
        let show = |it: &Option<_>| it.map_or(String::new(), |(a, b)| format!("[{a},{b}]"));
        match self {
            Self::Atom(signal, sign, number) => format!("{} {sign} {number}", ["x", "y"][*signal]),
            Self::One(word, bounds, of) => format!("{word}{}({})", show(bounds), of.text()),
            Self::Two(word, bounds, a, b) => {
                format!("({}) {word}{} ({})", a.text(), show(bounds), b.text())
            }
        }
    }

    fn values(&self, run: &Run) -> Vec<f64> {
        let all = 0..run.times.len();
        let window = |i: usize, word: &str, bounds: Option<(u32, u32)>| {
            let way = if ["historically", "once", "since"].contains(&word) { -1.0 } else { 1.0 };
            let (from, to) = bounds.map_or((0.0, INF), |(a, b)| (a.into(), b.into()));
            all.clone()
                .filter(move |&k| (from..=to).contains(&(way * (run.times[k] - run.times[i]))))
        };
        let (a, b) = match self {
            Self::Atom(signal, ..) => (run.signals[*signal].clone(), Vec::new()),
            Self::One(_, _, of) => (of.values(run), Vec::new()),
            Self::Two(_, _, a, b) => (a.values(run), b.values(run)),
        };
        let at = |i: usize| match *self {
            Self::Atom(_, sign, n) => {
                let (margin, truth) = match sign {
                    "<" => (n - a[i], a[i] < n),
                    "<=" => (n - a[i], a[i] <= n),
                    ">" => (a[i] - n, a[i] > n),
                    ">=" => (a[i] - n, a[i] >= n),
                    "==" => (-(a[i] - n).abs(), a[i] == n),
                    _ => ((a[i] - n).abs(), a[i] != n),
                };
                let sign = if truth { 1.0 } else { -1.0 };
                run.known.map_or(margin, |known| if i < known { sign } else { 0.0 })
            }
            Self::One(word, bounds, _) | Self::Two(word, bounds, ..) => {
                let (before, after) = (i.checked_sub(1).map(|k| a[k]), a.get(i + 1).copied());
                let least = |bounds| window(i, word, bounds).map(|k| a[k]).fold(INF, f64::min);
                let until = || {
                    let between = |k| if k < i { k + 1..i + 1 } else { i..k };
                    let witness = |k| between(k).map(|j| a[j]).fold(b[k], f64::min);
                    window(i, word, bounds).map(witness).fold(-INF, f64::max)
                };
                let iff = || match run.known {
                    Some(_) => a[i].min(b[i]).max((-a[i]).min(-b[i])),
                    None if a[i] == b[i] => 0.0,
                    None => -(a[i] - b[i]).abs(),
                };
                match word {
                    "not" => -a[i],
                    "next" => after.unwrap_or(INF),
                    "s_next" => after.unwrap_or(-INF),
                    "prev" => before.unwrap_or(INF),
                    "s_prev" => before.unwrap_or(-INF),
                    "rise" => a[i].min(-before.unwrap_or(-INF)),
                    "fall" => (-a[i]).min(before.unwrap_or(INF)),
                    "always" | "historically" => least(bounds),
                    "eventually" | "once" => {
                        window(i, word, bounds).map(|k| a[k]).fold(-INF, f64::max)
                    }
                    "until" | "since" => until(),
                    "unless" => until().max(least(bounds.map(|(_, to)| (0, to)))),
                    "and" => a[i].min(b[i]),
                    "or" => a[i].max(b[i]),
                    "implies" => (-a[i]).max(b[i]),
                    "iff" => iff(),
                    _ => -iff(),
                }
            }
        };
        all.clone().map(at).collect()
    }
}

fn signals(rng: &mut Rng, length: usize) -> [Vec<f64>; 2] {
    [(); 2].map(|()| {
        let (mut value, calm) = (0.0, rng.u8(1..6));
        let mut next = || {
            if rng.u8(..calm) == 0 {
                value = rng.i8(-3..=3).into();
            }
            value
        };
        (0..length).map(|_| next()).collect()
    })
}

fn with(trace: Trace, [x, y]: &[Vec<f64>; 2]) -> Trace {
    trace.with("x", x.clone()).with("y", y.clone())
}

fn sample(formula: &Formula, signals: &[Vec<f64>; 2], index: usize) -> Vec<f64> {
    formula.signals().map(|name| signals[usize::from(name == "y")][index]).collect()
}

/// The online results, in the order of their samples.
fn online(formula: &Formula, signals: &[Vec<f64>; 2]) -> Option<Vec<f64>> {
    let mut monitor = Monitor::new(formula, 1.0).ok()?;
    let step = |index| monitor.step(&sample(formula, signals, index)).unwrap();
    Some((0..signals[0].len()).filter_map(step).collect())
}

#[test]
fn the_reference_cases_match_offline_and_online() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/stl/cases.json");
    let Ok(text) = std::fs::read_to_string(path) else {
        return println!("skipped: ../shared is absent");
    };
    let all: serde_json::Value = serde_json::from_str(&text).unwrap();
    let number = |it: &serde_json::Value| it.as_f64().or_else(|| it.as_str()?.parse().ok());
    let numbers = |list: &serde_json::Value| -> Vec<f64> {
        list.as_array().unwrap().iter().map(|it| number(it).unwrap()).collect()
    };
    assert!(all["cases"][0].is_object());
    for case in all["cases"].as_array().unwrap() {
        let formula = Formula::parse(case["formula"].as_str().unwrap()).unwrap();
        let signals = ["x", "y"].map(|name| numbers(&case["signals"][name]));
        let expected = numbers(&case["robustness"]);
        assert_eq!(formula.robustness(&with(Trace::untimed(), &signals)).unwrap(), expected);
        if let Some(horizon) = case["future_horizon"].as_u64() {
            let settled = expected.len().saturating_sub(horizon as usize);
            assert_eq!(online(&formula, &signals).unwrap(), expected[..settled], "{case}");
        }
    }
}

#[test]
fn random_formulas_agree_with_the_definitions_offline() {
    let mut rng = Rng::with_seed(1);
    for round in 0..4000 {
        let (tree, length) = (Tree::random(&mut rng, 1 + round % 4, false), rng.usize(1..25));
        let (text, signals) = (tree.text(), signals(&mut rng, length));
        let uneven = rng.bool();
        let mut times = vec![1.7e9];
        for index in 1..length {
            times
                .push(times[index - 1] + if uneven { f64::from(rng.u8(1..12)) / 4.0 } else { 1.0 });
        }
        let clock = if uneven { Trace::timed(times.clone()) } else { Trace::untimed() };
        let (formula, trace) = (Formula::parse(&text).unwrap(), with(clock, &signals));
        let run = Run { times: &times, signals: &signals, known: None };
        assert_eq!(formula.robustness(&trace).unwrap(), tree.values(&run), "{text}");
        let truths = tree.values(&Run { known: Some(length), ..run });
        let truths: Vec<_> = truths.iter().map(|&truth| truth > 0.0).collect();
        assert_eq!(formula.holds(&trace).unwrap(), truths, "{text}");
    }
}

#[test]
fn online_robustness_is_exact_and_a_violation_is_told_at_the_first_sample_that_settles_it() {
    let (mut rng, mut early) = (Rng::with_seed(2), 0);
    for round in 0..1200 {
        let tree = Tree::random(&mut rng, 1 + round % 3, true);
        let (text, length) = (tree.text(), 70);
        let (formula, signals) = (Formula::parse(&text).unwrap(), signals(&mut rng, length));
        let times: Vec<_> = (0..length).map(|index| index as f64).collect();
        let run = Run { times: &times, signals: &signals, known: None };
        let delay = Monitor::new(&formula, 1.0).unwrap().delay();
        let expected = &tree.values(&run)[..length - delay];
        assert_eq!(online(&formula, &signals).unwrap(), expected, "{text}");

        let (mut watch, mut told) = (Watch::new(&formula, 1.0).unwrap(), vec![false; length]);
        for now in 0..length - delay {
            let truths = tree.values(&Run { known: Some(now + 1), ..run });
            let new: Vec<_> = (0..=now).filter(|&i| truths[i] < 0.0 && !told[i]).collect();
            new.iter().for_each(|&index| told[index] = true);
            let age = watch.step(&sample(&formula, &signals, now)).unwrap();
            assert_eq!(age, new.first().map(|index| now - index), "{text} at {now}");
            early += usize::from(age.is_some_and(|age| age < delay));
        }
    }
    assert!(early > 1000);
}

#[test]
fn online_steps_allocate_nothing() {
    let text = "always(x > 0 implies (once(y > 1) until[1s,9s] historically[0,4s](x < y)))";
    let formula = Formula::parse(text).unwrap();
    let mut monitor = Monitor::new(&formula, 0.01).unwrap();
    let (mut watch, mut rng) = (Watch::new(&formula, 0.01).unwrap(), Rng::with_seed(3));
    let counted = allocation_counter::measure(|| {
        for index in 0..20_000 {
            let values = [f64::from(index / 1500 % 3), 2.0 * rng.f64() + 1.0];
            monitor.step(&values).unwrap();
            watch.step(&values).unwrap();
        }
    });
    assert_eq!((counted.count_total, monitor.delay()), (0, 900));
}

#[test]
fn spellings_and_precedence_are_rtamts() {
    let trace = with(Trace::periodic(0.1), &signals(&mut Rng::with_seed(4), 60));
    let values = |text: &str| Formula::parse(text).unwrap().robustness(&trace).unwrap();
    for (short, long) in [
        ("G[0:2] x>0 & F[1,3] y<1", "(always[0,2](x > 0)) and (eventually[1,3](y < 1))"),
        ("out = !x>0 U y>0 | x<-1; // note", "((not(x > 0)) until (y > 0)) or (x < (0 - 1))"),
        ("x>0 -> y>0 -> x>1", "((x > 0) implies (y > 0)) implies (x > 1)"),
        ("H[100ms,0.3s] x", "historically[1,3](x > 0)"),
        ("once[0.15,0.7 s] x", "once[2,7](x > 0)"),
        ("x - y + 2*pow(x,2)/4 >= 1e-0", "((x - y) + ((x * x) / 2)) >= 1"),
        ("ALWAYS(\"x\" > 0 AND true)", "always(x > 0)"),
    ] {
        assert_eq!(values(short), values(long), "{short}");
    }
}

#[test]
fn mistakes_are_named() {
    let trace = Trace::untimed().with("gap", vec![1.0, 0.0]);
    let error = |text: &str| match Formula::parse(text) {
        Ok(formula) => formula.robustness(&trace).unwrap_err().to_string(),
        Err(report) => report.to_string(),
    };
    for (text, words) in [
        ("", "expected a signal"),
        ("gap = 1", "write `==`"),
        ("always(gap = 1)", "write `==`"),
        ("0 < gap < 2", "join comparisons"),
        ("F > 2", "is an operator"),
        ("allways(gap > 0)", "`always`"),
        ("always[3,1](gap > 0)", "beyond the second"),
        ("always[0,1s](gap > 0)", "`time` column"),
        ("always[0,0.5](gap > 0)", "whole samples"),
        ("gpa > 0", "`gap`"),
        ("gap / gap > 0", "not a number at sample 1"),
        (&"(".repeat(5000), "nested more than"),
    ] {
        assert!(error(text).contains(words), "{text}: {}", error(text));
    }
    let parse = |text| Formula::parse(text).unwrap();
    let stuck = Trace::timed(vec![0.0, 0.0]).with("x", vec![1.0; 2]);
    assert_eq!(parse("x > 0").holds(&stuck), Err(TraceError::Time(1)));
    assert_eq!(Watch::new(&parse("sqrt(x) < 1"), 1.0).unwrap().step(&[-1.0]), Err(Undefined));
    for (text, words) in [
        ("always(eventually(x > 0))", "give it bounds"),
        ("once[0.01s,0.02s](x > 0)", "no sample falls"),
        ("once[0,1e9](x > 0)", "limit"),
    ] {
        assert!(Watch::new(&parse(text), 0.1).unwrap_err().to_string().contains(words));
    }
}
