//! What rule files mean, and what is said about wrong ones.

use fastrand::Rng;
use safety_base::Level::{self, Bad, Ok, Unchecked, Warn};
use safety_rules::{Evaluator, Program};
use safety_vision::Picture;

const HEAD: &str = "input StereoCamera camera;\n\
    Image m = luma(camera.left.image); Histogram h = histogram(m, bins = 4);\n";
const FIVE: &str = include_str!("../benches/five.visal");
const DEFAULT: &str = include_str!("../src/default.visal");
const FIRST: [u8; 8] = [0, 10, 100, 250, 5, 70, 130, 255];
const SECOND: [u8; 8] = [0, 10, 100, 250, 6, 71, 131, 254];

fn mono(width: usize, pixels: &[u8]) -> Picture<'_> {
    let (width, height) = (width as u32, (pixels.len() / width) as u32);
    Picture::new(width, height, width, "mono8", false, pixels).unwrap()
}

fn evaluator(text: &str) -> Evaluator {
    Evaluator::new(&Program::compile("test.visal", text).unwrap_or_else(|error| panic!("{error}")))
}

/// The level, value and limit of a rule on the second of two frames.
fn outcome(body: &str) -> (Level, f64, f64) {
    let mut evaluator = evaluator(&format!("{HEAD}rule r {{ {body} }}"));
    evaluator.run(mono(4, &FIRST), None);
    let verdict = &evaluator.run(mono(4, &SECOND), None)[0];
    (verdict.level, verdict.value, verdict.limit)
}

#[test]
fn expressions_have_their_documented_values() {
    let cases = [
        ("1 + 2 * 3 - 4 - -1", 4.0),
        ("(1 + 2) / 2 + 25e-2", 1.75),
        ("m.pixels.length + m.width * 10 + m.height * 100", 248.0),
        ("m.pixels.get(index = 5) - previous(m.get(5))", 1.0),
        ("size(h) + maximum(h.binSizes) * 10 + minimum(h.binSizes) * 100", 134.0),
        ("size(set(uint n in h.binSizes: n == 2 | n > 5))", 2.0),
        ("sum(set(uint n in h.binSizes: !(n < 2) & true))", 7.0),
        ("maximum(1, 7.5, 3) + abs(-2)", 9.5),
        ("quantile(h, 0.5) + quantile(h, 1)", 64.0 + 192.0),
        ("change(m, previous(m))", 0.5),
        ("connectedComponents(m, lessThan, 10).Largest", 2.0),
        ("connectedComponents(m, moreThan, 250).Largest", 1.0),
        ("previous(patch(m, right = 0.25).mean)", 2.5),
        ("patch(previous(m), right = 0.25).mean", 2.5),
        ("shrink(m, 2).get(0)", 22.0),
        ("streak(m.get(0) == 0) * 10 + streak(m.get(4) == 6)", 21.0),
        ("sum(randomSet(n = 50, min = 3, max = 4))", 150.0),
    ];
    for (expression, value) in cases {
        assert_eq!(
            outcome(&format!("case {expression} {{ else yield ok; }}")).1,
            value,
            "{expression}"
        );
    }
}

#[test]
fn intervals_include_only_their_closed_ends_and_a_gap_is_bad() {
    let arms = "{ [1, 2[ yield ok; [2, 3] yield warn; ]4, 5) yield warn; }";
    let cases = [
        (0.5, Bad, 1.0),
        (1.0, Ok, 1.0),
        (2.0, Warn, 2.0),
        (3.0, Warn, 2.0),
        (4.0, Bad, 2.0),
        (5.0, Bad, 2.0),
    ];
    for (value, level, limit) in cases {
        assert_eq!(outcome(&format!("case {value} {arms}")), (level, value, limit));
    }
    assert_eq!(outcome("case 9 { [0, 3] yield bad; else yield ok; }"), (Ok, 9.0, 3.0));
}

#[test]
fn an_undefined_value_is_bad_whatever_the_arms_say() {
    for body in [
        "case 0 / 0 { else yield ok; }",
        "case m.get(-1) { else yield ok; }",
        "if m.get(8) > 0: {} case 1 { else yield ok; }",
        "case maximum(set(int n in h.binSizes: n > 9)) { else yield ok; }",
        "case size(randomSet(n = 1, max = 0)) { else yield ok; }",
    ] {
        let (level, value, _) = outcome(body);
        assert!(level == Bad && value.is_nan(), "{body}");
    }
}

#[test]
fn the_counting_loop_gives_what_any_other_spelling_does() {
    let count = |step: &str| {
        outcome(&format!(
            "var int n = 3; foreach Point p from randomSet(n = 1000, image = m):\
             if m.get(p) != previous(m.get(p)): n = {step}; case n {{ else yield ok; }}"
        ))
    };
    assert_eq!(count("n + 1"), count("1 + n"));
    assert!((450.0..550.0).contains(&count("n + 1").1));
}

#[test]
fn a_rule_is_unchecked_until_it_has_its_frames_and_eyes() {
    let mut evaluator = evaluator(&format!(
        "{HEAD} int rise = m.get(4) - previous(m.get(4));
         rule now {{ case m.get(4) {{ else yield ok; }} }}
         rule one {{ case rise {{ else yield ok; }} }}
         rule two {{ case previous(rise) {{ [1, 1] yield ok; }} }}
         rule right {{ case change(m, luma(camera.right.image)) {{ else yield ok; }} }}"
    ));
    assert!(evaluator.verdicts().iter().all(|verdict| verdict.level == Unchecked));
    let levels = |evaluator: &mut Evaluator, left, right| -> Vec<_> {
        evaluator.run(left, right).iter().map(|verdict| verdict.level).collect()
    };
    let (first, second) = (mono(4, &FIRST), mono(4, &SECOND));
    assert_eq!(levels(&mut evaluator, first, None), [Ok, Unchecked, Unchecked, Unchecked]);
    assert_eq!(levels(&mut evaluator, second, None), [Ok, Ok, Unchecked, Unchecked]);
    assert_eq!(levels(&mut evaluator, first, None), [Ok, Ok, Ok, Unchecked]);
    evaluator.forget();
    assert_eq!(levels(&mut evaluator, first, None), [Ok, Unchecked, Unchecked, Unchecked]);
    assert_eq!(
        levels(&mut evaluator, mono(2, &FIRST), Some(first)),
        [Ok, Unchecked, Unchecked, Ok]
    );
}

#[test]
fn a_size_that_differs_is_a_verdict_of_its_own() {
    let text = "input Camera(width = 4, height = 2) c; output o = area;
        rule unused { case 1 { else yield bad; } }
        rule area { case size(luma(c.image)) { else yield ok; } }";
    for (width, len, size) in
        [(4, 8, (Ok, 4.0, 4.0)), (2, 8, (Warn, 2.0, 4.0)), (4, 4, (Warn, 1.0, 2.0))]
    {
        let mut evaluator = evaluator(text);
        let [area, found] = evaluator.run(mono(width, &FIRST[..len]), None) else { panic!() };
        assert_eq!((&*area.name, area.value), ("area", len as f64));
        assert_eq!((&*found.name, (found.level, found.value, found.limit)), ("size", size));
    }
}

#[test]
fn each_mistake_is_reported_with_its_place_and_cause() {
    let cases = [
        ("rule r { case hh { else yield ok; } }", "3:15", "nearest known one is `h`"),
        ("rule r { case m.widht { else yield ok; } }", "3:17", "`width`"),
        ("rule r { case 1 { else yield OK; } }", "3:30", "`ok`"),
        ("Histgram g = h;", "3:1", "`Histogram`"),
        ("Image g = lume(m);", "3:11", "`luma`"),
        ("Histogram g = histogram(m, bin = 4);", "3:28", "`bins`"),
        ("Histogram g = histogram(m);", "3:15", "needs `bins`"),
        ("Histogram g = histogram(m, 257);", "3:28", "from 1 to 256"),
        ("Histogram g = histogram(m, m.width);", "3:28", "must be a constant"),
        ("Histogram g = histogram(camera.left.image, 4);", "3:25", "`luma`"),
        ("int x = 1 / 2;", "3:9", "expected a whole number, found a real number"),
        ("int x = 1\nint y = 2;", "3:9", "expected `;`"),
        ("int m = 1;", "3:5", "already declared"),
        ("int é = 1 # 2;", "3:11", "unexpected '#'"),
        ("states ok > bad;", "3:13", "the order"),
        ("output o = s; rule r { case 1 { else yield ok; } }", "3:12", "unknown rule `s`"),
        ("rule r { case m { else yield ok; } }", "3:15", "found an `Image`"),
        ("rule r { case 1 { [2, 1] yield ok; } }", "3:20", "empty"),
        ("rule r { if true: case 1 { else yield ok; } }", "3:6", "must reach a `case`"),
        ("rule r { const int x = 1; x = 2; }", "3:27", "cannot change"),
        ("rule r { var int x = 1; x = previous(x); }", "3:38", "no history"),
        ("rule r { var int x = 1; x = streak(x > 0); }", "3:36", "no history"),
        ("rule r { case 1 {", "3:18", "the end of the file"),
    ];
    for (text, place, cause) in cases {
        let report = Program::compile("a.visal", &format!("{HEAD}{text}")).unwrap_err().to_string();
        assert!(
            report.contains(&format!("a.visal:{place}\n")) && report.contains(cause),
            "{report}"
        );
    }
}

#[test]
fn one_run_reports_independent_mistakes_and_not_their_echoes() {
    let text =
        format!("{HEAD}int x = a; int y = x + 1; rule r {{ case b {{ else yield good; }} }}");
    let report = Program::compile("a.visal", &text).unwrap_err().to_string();
    assert_eq!(report.matches("a.visal:").count(), 3, "{report}");
}

#[test]
fn nesting_loops_and_memory_are_bounded() {
    let kernels = (0..70).map(|n| format!("Image i{n} = shrink(m, {n} + 1);")).collect();
    let cases = [
        (format!("int x = {}1;", "(".repeat(50_000)), "nested"),
        (format!("int x = {}1;", "-".repeat(50_000)), "nested"),
        (format!("int x = {}1;", "1+".repeat(50_000)), "nested"),
        (format!("rule r {{ {}", "if true: ".repeat(9000)), "nested"),
        (format!("Image x = {}m{};", "previous(".repeat(9), ")".repeat(9)), "looks back"),
        (
            "rule r { foreach int a in randomSet(9999, 0, 9): foreach int b in randomSet(9999, 0, 9): {} }".into(),
            "operations",
        ),
        (kernels, "measurements"),
        (" ".repeat(300_000), "bytes"),
    ];
    for (text, cause) in cases {
        let report = Program::compile("a.visal", &format!("{HEAD}{text}")).unwrap_err().to_string();
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let windows = format!("\u{feff}{}", DEFAULT.replace('\n', "\r\n"));
    let picture = mono(4, &FIRST);
    assert_eq!(evaluator(&windows).run(picture, None), evaluator(DEFAULT).run(picture, None));
}

#[test]
fn the_manuals_examples_compile() {
    let Result::Ok(manual) = std::fs::read_to_string("../../../docs/rules.md") else {
        return println!("skipped: there is no manual");
    };
    let examples: Vec<_> =
        manual.split("```").filter_map(|block| block.strip_prefix("visal")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(
            evaluator(example).run(mono(4, &FIRST), None).len(),
            example.matches("\nrule ").count()
        );
    }
}

#[test]
fn damaged_files_are_refused_with_a_place_or_run_on_any_picture() {
    let mut rng = Rng::with_seed(7);
    let split = |text: &'static str| -> Vec<_> {
        let code = text.lines().filter(|line| !line.trim().starts_with("//"));
        code.flat_map(|line| line.split_inclusive([' ', '(', ')', '.', ',', ';'])).collect()
    };
    let odd = [
        "\r",
        "\t",
        "\0",
        "宽",
        "\u{301}",
        "\u{202e}",
        "\n",
        "/*",
        "1e999 ",
        "-",
        "0 ",
        "previous(",
    ];
    let mut ran = 0;
    for _ in 0..6000 {
        let mut words = split([FIVE, DEFAULT][rng.usize(..2)]);
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
            words[at] = [other, other, "", odd[rng.usize(..odd.len())]][rng.usize(..4)];
        }
        match Program::compile("a.visal", &words.concat()) {
            Err(report) => assert!(report.to_string().contains("a.visal:"), "{report}"),
            Result::Ok(program) => {
                let (mut evaluator, width) = (Evaluator::new(&program), rng.usize(1..40));
                for height in [1, 1, 1, 30, 30, 3] {
                    let pixels: Vec<_> = (0..width * height).map(|_| rng.u8(..)).collect();
                    assert_eq!(
                        evaluator.run(mono(width, &pixels), None).len(),
                        program.rule_names().count()
                    );
                }
                ran += 1;
            }
        }
    }
    assert!(ran > 100, "only {ran} files compiled");
}

#[test]
fn no_frame_allocates_once_the_size_is_known() {
    let mut rng = Rng::with_seed(3);
    // The second width has a prime factor that takes the other kind of Fourier transform.
    for (text, width) in [(FIVE, 320), (FIVE, 262), (DEFAULT, 320)] {
        let flat = vec![128; width * 120];
        let noise: Vec<_> = flat.iter().map(|_| rng.u8(..)).collect();
        let dots: Vec<_> =
            (0..flat.len()).map(|at| ((at | (at / width)) % 2 * 255) as u8).collect();
        let mut evaluator = evaluator(text);
        evaluator.run(mono(width, &flat), None);
        let allocations = allocation_counter::measure(|| {
            for pixels in [&noise, &dots, &flat, &noise] {
                evaluator.run(mono(width, pixels), None);
            }
            evaluator.forget();
            evaluator.run(mono(width, &dots), None);
        });
        assert_eq!(allocations.count_total, 0);
    }
}
