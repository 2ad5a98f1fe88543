//! What rule files mean, and what is said about wrong ones.

use fastrand::Rng;
use safety_base::Level::{self, Bad, Ok, Unchecked, Warn};
use safety_base::Stamp;
use safety_rules::{Evaluator, Program, Report};
use safety_vision::Picture;

const HEAD: &str = "input StereoCamera camera;\n\
    Image m = luma(camera.left.image); Histogram h = histogram(m, bins = 4);\n";
const FIVE: &str = include_str!("../benches/five.visal");
const DEFAULT: &str = include_str!("../src/default.visal");
const STEREO: &str = include_str!("../src/stereo.visal");
const MANUAL: &str = "../../../docs/rules.md";
const FIRST: [u8; 8] = [0, 10, 100, 250, 5, 70, 130, 255];
const SECOND: [u8; 8] = [0, 10, 100, 250, 6, 71, 131, 254];

fn mono(width: usize, pixels: &[u8]) -> Picture<'_> {
    let (width, height) = (width as u32, (pixels.len() / width) as u32);
    Picture::new(width, height, width, "mono8", false, pixels).unwrap()
}

/// The one picture that a test may name is `FIRST`.
fn compile(text: &str) -> Result<Program, Report> {
    Program::compile("a.visal", text, |name| match name {
        "first.pgm" => Result::Ok([b"P5 4 2 255 ", &FIRST[..]].concat()),
        _ => Err("no such file".into()),
    })
}

fn evaluator(text: &str) -> Evaluator {
    Evaluator::new(&compile(text).unwrap_or_else(|error| panic!("{error}")))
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
        ("sqrt(9) + log2(8) * 10", 33.0),
        ("entropy(m) + entropy(previous(m)) + previous(entropy(histogram(m, 1)))", 6.0),
        ("count(m.get(4) == 5) * 10 + count(m.get(0) == 0, frames = 1)", 11.0),
        ("median(h.binSizes) + quantile(h.binSizes, 1) * 10 + mean(h.binSizes) * 100", 232.0),
        ("size(tiles(m, 2)) + maximum(tiles(m, 2).x)", 2.75),
        ("minimum(set(Patch p in tiles(m, 2): p.mean > previous(p.mean)).mean)", 21.75),
        ("previous(size(set(Patch p in tiles(m, 2): p.mean == 21.25)))", 1.0),
        ("patch(m, right = 0.25).spread", 3.0),
        ("staleRows(m, previous(m))", 0.5),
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
fn intervals_include_only_their_closed_ends_and_beyond_them_is_bad() {
    let arms = "{ [1, 2[ yield ok; [2, 3] yield warn; ]3, 4] yield bad; ]4, 5) yield warn; }";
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
        (
            "rule r { case 0.5 { [0, 1[ yield ok; ]1, 2] yield bad; } }",
            "3:39",
            "no interval holds 1",
        ),
        ("rule r { case 1 { [0, 1] yield ok; [3, 4] yield bad; } }", "3:37", "holds ]1, 3["),
        ("rule r { case 1 { [0, 2] yield ok; [1, 4] yield bad; } }", "3:37", "both hold [1, 2]"),
        ("rule r { yield 1; }", "3:16", "expected a state"),
        ("rule r { yield r; }", "3:16", "unknown name `r`"),
        ("rule r { yield ok; } bool b = r > 1;", "3:35", "expected a state"),
        ("rule r { yield ok; } states stop > go;", "3:29", "before the rules"),
        ("rule deadline { yield ok; }", "3:6", "by themselves"),
        ("rule r hazard \"mud { yield ok; }", "3:15", "no closing"),
        ("rule r { yield ok; } output o = r @ >10ms;", "3:35", "a longest time"),
        ("rule r { case median(tiles(m, 2)) { else yield ok; } }", "3:22", "add a field"),
        ("rule r { foreach Match p in tiles(m, 2): {} yield ok; }", "3:18", "found a `Patch`"),
        (
            "Image(width = 4, height = 2) a = m; Image(width = 2, height = 2) b = a;",
            "3:70",
            "is 4x2, not 2x2",
        ),
        (
            "Image(width = 4, height = 2) a = m; real b = change(a, shrink(a, 2));",
            "3:46",
            "4x2 image with a 2x1",
        ),
        ("input Camera third;", "3:14", "two eyes"),
        ("external function system(text = int): int", "3:19", "unknown function"),
        ("test \"lost.png\", \"first.pgm\": true;", "3:6", "no such file"),
        ("test \"first.pgm\": true;", "3:6", "in pairs"),
        ("test \"first.pgm\", \"first.pgm\": previous(m.get(0)) > 0;", "3:32", "needs 2 frames"),
        ("rule r { yield bad; } test \"first.pgm\", \"first.pgm\": r == ok;", "3:54", "`r` is bad"),
        ("rule r { case 1 {", "3:18", "found the end"),
    ];
    for (text, place, cause) in cases {
        let report = compile(&format!("{HEAD}{text}")).unwrap_err().to_string();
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
    let report = compile(&text).unwrap_err().to_string();
    assert_eq!(report.matches("a.visal:").count(), 3, "{report}");

    let text = format!(
        "{HEAD}int x = 1 $; int y = x; real z = m;
         rule a {{ case 1 {{ [0 1] yield ok; }} }}
         rule b {{ case y {{ [0, 2] yield ok; [2, 3] yield bad; }} }}
         rule c {{ yield maximum(a, b); }} output o = a, b, d;"
    );
    let report = compile(&text).unwrap_err().to_string();
    assert_eq!(report.matches("a.visal:").count(), 5, "{report}");
}

#[test]
fn rules_combine_and_files_name_their_own_states() {
    let mut evaluator = evaluator(
        "input Camera left; input Camera right; states error > poor > fair > good;
         output o = both, lasting;
         rule a { case luma(left.image).get(4) { [0, 5] yield good; [6, 6] yield fair; } }
         rule b { case luma(right.image).get(4) { [0, 5] yield good; [6, 6] yield poor; } }
         rule both hazard \"mud\" { if a > good & b > good: yield error; yield maximum(a, b); }
         rule lasting { case streak(both >= fair) + previous(a.value) { else yield good; } }",
    );
    let mut run = |left, right| {
        let [both, lasting] = evaluator.run(mono(4, left), Some(mono(4, right))) else { panic!() };
        assert_eq!(both.hazard.as_deref(), Some("mud"));
        (both.level, both.state.as_deref().unwrap().to_owned(), lasting.value)
    };
    assert_eq!(run(&FIRST, &FIRST), (Ok, "good".into(), 0.0));
    assert_eq!(run(&SECOND, &FIRST), (Warn, "fair".into(), 6.0));
    assert_eq!(run(&FIRST, &SECOND), (Warn, "poor".into(), 8.0));
    assert_eq!(run(&SECOND, &SECOND), (Bad, "error".into(), 8.0));
}

#[test]
fn a_missed_rate_or_deadline_is_a_verdict() {
    let text = "input Camera c @ >10Hz; rule r { yield ok; } output o = r @ <10ms;";
    for (period, level) in [(0.05, Ok), (0.101, Ok), (0.15, Warn), (0.25, Bad)] {
        let mut evaluator = evaluator(text);
        (0..30).for_each(|frame| evaluator.arrived(Stamp(0) + period * f64::from(frame)));
        let rate = &evaluator.verdicts()[1];
        assert_eq!((&*rate.name, rate.level, rate.limit), ("input_rate", level, 10.0));
    }
    let mut evaluator = evaluator(text);
    let levels = [0.009, 0.011, 0.001, 0.02, 0.02, 0.02, 0.0].map(|seconds| {
        evaluator.took(seconds);
        evaluator.verdicts()[2].level
    });
    assert_eq!(levels, [Ok, Warn, Ok, Warn, Warn, Bad, Ok]);
}

#[test]
fn moved_limits_keep_the_rest_of_the_file_and_the_order_of_its_intervals() {
    let text = |ends: [&str; 4], test: &str| {
        let [a, b, c, d] = ends;
        format!(
            "input Camera c; const real least = 4; // Kept.
             rule r {{ case luma(c.image).get(1) {{ [{a}, inf[ yield ok; [{b}, {c}[ yield warn; [0, {d}[ yield bad; }} }}
             test \"builtin:black\": {test};"
        )
    };
    let program = compile(&text(["least", "2", "4", "2"], "r > ok")).unwrap();
    let moved = |low| {
        let (program, failing) =
            program.with_limits(&[Some([low, f64::INFINITY])], |_| unreachable!()).unwrap();
        (program.text().to_owned(), failing)
    };
    assert_eq!(moved(6.0), (text(["6", "2", "6", "2"], "r > ok"), 0));
    assert_eq!(moved(-1.0).1, 1);
    assert!(moved(1.0).0.contains("[1, inf[ yield ok; [0.5, 1[ yield warn; [0, 0.5[ yield bad"));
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
        let report = compile(&format!("{HEAD}{text}")).unwrap_err().to_string();
        assert!(report.contains(cause), "{report}");
    }
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    let windows = format!("\u{feff}{}", DEFAULT.replace('\n', "\r\n"));
    let picture = mono(4, &FIRST);
    assert_eq!(evaluator(&windows).run(picture, None), evaluator(DEFAULT).run(picture, None));
}

fn manuals_examples() -> Vec<String> {
    let manual = std::fs::read_to_string(MANUAL).unwrap();
    manual.split("```").filter_map(|block| block.strip_prefix("visal")).map(String::from).collect()
}

/// Compiling a file runs its tests.
#[test]
fn the_manuals_examples_pass_their_own_tests_and_use_every_construct() {
    let examples = manuals_examples();
    for example in &examples {
        assert!(example.contains("\ntest "), "{example}");
        evaluator(example);
    }
    let table = std::fs::read_to_string(MANUAL).unwrap();
    let functions = table.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('('));
    let functions =
        functions.map(|(name, _)| name).filter(|name| name.chars().all(char::is_alphanumeric));
    let words = "input states output external rule hazard const var foreach if else case yield";
    assert!(functions.clone().count() > 20);
    for construct in functions.chain(words.split(' ')) {
        assert!(examples.concat().contains(construct), "no example has `{construct}`");
    }
}

/// Well-typed numbers, to reach what damaged files seldom do.
fn expression(rng: &mut Rng, depth: usize) -> String {
    const LEAVES: [&str; 12] = [
        "0",
        "-1",
        "1e308",
        "inf",
        "0.5",
        "IMAGE.width",
        "entropy(IMAGE)",
        "noise(IMAGE)",
        "patch(IMAGE, left = 0.99).sharpness",
        "change(IMAGE, IMAGE)",
        "staleRows(IMAGE, IMAGE)",
        "r.value",
    ];
    const FORMS: [&str; 14] = [
        "(NUM + NUM)",
        "(NUM / NUM)",
        "log2(NUM)",
        "previous(NUM)",
        "streak(NUM > NUM)",
        "count(NUM < 1, 64)",
        "median(SET)",
        "mean(SET)",
        "maximum(SET)",
        "IMAGE.get(size(SET))",
        "size(set(Patch NAME in tiles(IMAGE, 13): previous(NAME.detail) > NUM))",
        "median(set(Match NAME in opticalFlow(IMAGE, IMAGE): NAME.dx < NUM).dy)",
        "sum(randomSet(3, max = size(SET)))",
        "connectedComponents(IMAGE, lessThan, 99).Count",
    ];
    const SETS: [&str; 4] = [
        "tiles(IMAGE, 9).spread",
        "disparity(IMAGE, IMAGE).length",
        "h.binSizes",
        "points3D(disparity(IMAGE, IMAGE, top = 0.9), 100, 1).z",
    ];
    const IMAGES: [&str; 5] =
        ["m", "previous(m)", "luma(camera.right.image)", "shrink(m, 1)", "shrink(m, 40)"];
    let forms: &[&str] = if depth == 0 { &LEAVES } else { &FORMS };
    let mut text = rng.choice(forms).unwrap().replace("NAME", &format!("e{depth}"));
    for (hole, fillings) in [("SET", &SETS[..]), ("IMAGE", &IMAGES), ("NUM", &[])] {
        while text.contains(hole) {
            let filling = rng.choice(fillings).map(|&text| text.into());
            text = text.replacen(hole, &filling.unwrap_or_else(|| expression(rng, depth - 1)), 1);
        }
    }
    text
}

/// Whether it compiled.
fn is_refused_with_a_place_or_runs(text: &str, rng: &mut Rng) -> bool {
    let program = compile(text)
        .inspect_err(|report| assert!(report.to_string().contains("a.visal:"), "{report}"));
    let Result::Ok(program) = program else { return false };
    let (mut evaluator, width) = (Evaluator::new(&program), rng.usize(1..60));
    for height in [1, 1, 1, 30, 30, 30, 3] {
        let pixels: Vec<_> = (0..width * height).map(|_| rng.u8(..)).collect();
        let right = [mono(width, &pixels), mono(1, &pixels)].into_iter().nth(rng.usize(..3));
        assert_eq!(evaluator.run(mono(width, &pixels), right).len(), program.rule_names().count());
    }
    true
}

/// `RULE_FILES=1000000` makes this and the next test a soak.
fn rounds(usual: usize) -> usize {
    std::env::var("RULE_FILES").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_programs_run_on_any_picture() {
    let mut rng = Rng::with_seed(5);
    let compiled = (0..rounds(500)).filter(|_| {
        let depth = rng.usize(..4);
        let value = expression(&mut rng, depth);
        let text = format!(
            "{HEAD} rule r {{ yield ok; }} rule s {{ case {value} {{ [0, 1] yield ok; }} }}"
        );
        is_refused_with_a_place_or_runs(&text, &mut rng)
    });
    assert!(compiled.count() > 250);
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
        "\"",
    ];
    let examples = manuals_examples().into_iter().map(|example| &*example.leak());
    let files: Vec<_> = [FIVE, DEFAULT, STEREO].into_iter().chain(examples).map(split).collect();
    let compiled = (0..rounds(2000)).filter(|_| {
        let mut words = rng.choice(&files).unwrap().clone();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
            words[at] = [other, other, "", odd[rng.usize(..odd.len())]][rng.usize(..4)];
        }
        is_refused_with_a_place_or_runs(&words.concat(), &mut rng)
    });
    assert!(compiled.count() > 50);
}

#[test]
fn no_frame_allocates_once_the_size_is_known() {
    let mut rng = Rng::with_seed(3);
    // The second width has a prime factor that takes the other kind of Fourier transform.
    for (text, width) in [(FIVE, 320), (FIVE, 262), (DEFAULT, 320), (STEREO, 320)] {
        let flat = vec![128; width * 120];
        let noise: Vec<_> = flat.iter().map(|_| rng.u8(..)).collect();
        let dots: Vec<_> =
            (0..flat.len()).map(|at| ((at | (at / width)) % 2 * 255) as u8).collect();
        let mut evaluator = evaluator(text);
        evaluator.run(mono(width, &flat), Some(mono(width, &flat)));
        let allocations = allocation_counter::measure(|| {
            for pixels in [&noise, &dots, &flat, &noise] {
                evaluator.run(mono(width, pixels), Some(mono(width, pixels)));
            }
            evaluator.forget();
            evaluator.run(mono(width, &dots), Some(mono(width, &dots)));
        });
        assert_eq!(allocations.count_total, 0);
    }
}
