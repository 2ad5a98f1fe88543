//! The commands that read sheets: `safety stl`, and `safety trace --inputs`.

use serde_json::{Value, json};

use crate::common::{self, safety};

const FORMULA: &str = "always[0,1](gap >= 2)";

fn judge(formula: &str, file: &[u8], status: i32) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), file).unwrap();
    if status == 2 {
        let output = safety(folder.path(), &["stl", formula, "a.csv"], 2);
        return String::from_utf8(output.stderr).unwrap().into();
    }
    common::json(folder.path(), &["stl", formula, "a.csv"], status)
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let clean = "time,gap\n0,1234.5\n0.5,3\n1,2.25\n1.5,-1\n";
    let wide: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        clean,
        "\u{feff}Time (s), Gap [m]\r\n0, 1234.5\r\n\r\n0.5, 3\r\n,\r\n1, 2.25\r\n1.5, -1",
        "sep=;\rRun 3: gap over time\r;;\rnote;GAP;time_ms\ra;1.234,5;0\r;3;500\r;2,25;1000\r;−1;1500",
        "# time gap\n0   1.2345E+03\n0.5 3\n1   2.25\n1.5 -1\n",
        "time,gap,\n0,\"1,234.5\",\n0.5,3,\n# a note\n1,2.25,\n1.5,-1,\n",
        "time\tgap\n1700000000,1\t1 234,5\n1700000000,6\t3\n1700000001,1\t2,25\n1700000001,6\t-1\n",
    ];
    for file in files.map(str::as_bytes).into_iter().chain([&wide[..]]) {
        let shown = String::from_utf8_lossy(file);
        assert_eq!(
            judge(FORMULA, file, 0)["robustness"],
            json!([0.25, -3.0, -3.0, -3.0]),
            "{shown}"
        );
        assert_eq!(judge("gap > 0", file, 0)["robustness"][0], 1234.5, "{shown}");
    }
    assert_eq!(judge(FORMULA, b"gap\n2,5\n3\n1\n", 0)["robustness"], json!([0.5, -1.0, -1.0]));
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (file, words) in [
        ("time;gap\n0;1.234\n1;2\n", "line 2: a number may be 1.234 or 1234"),
        ("time,gap\n0,1,5\n", "line 2 has more cells"),
        ("time,gap\r\n\r\n0,1\r\n\r\n1,\r\n", "line 5: `gap` is empty"),
        ("gap,time\n1,0\n#N/A,1\n", "line 3: `gap` is `#N/A`"),
        ("time;gap\n0;1,5\n1;2.5\n", "line 3: `gap` is `2.5`"),
        ("time,gap\n1,1\n0,1\n", "line 3: the time is not later"),
        ("time (h),gap\n0,1\n", "unknown unit"),
        ("time,gap,gap\n0,1,2\n", "more than one column"),
        ("time,gaps\n0,1\n", "`gaps`"),
        ("gap (m) time (s)\n1 100\n", "line 2 has fewer cells"),
        ("run,gap\na,1\nTotal,1\n", "line 3 starts with `Total`"),
        ("time,gap\n", "no samples"),
        ("", "empty"),
    ] {
        let message = judge(FORMULA, file.as_bytes(), 2);
        assert!(message.as_str().unwrap().contains(words), "{file:?}: {message}");
    }
}

#[test]
fn the_verdict_is_exact_where_the_robustness_is_zero() {
    let file = b"x,on\n1,TRUE\n0,FALSE\n";
    assert_eq!(judge("always(x >= 0)", file, 0)["satisfied"], true);
    let strict = json!({"satisfied": false, "robustness": [0.0, 0.0], "first_violation": 1});
    assert_eq!(judge("always(x > 0)", file, 1), strict);
    assert_eq!(judge("next(not on)", file, 0)["robustness"], json!([0.0, "inf"]));
}

#[test]
fn a_trace_takes_its_inputs_from_a_sheet() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\u{feff}let node f (x, k, on: bool) = let rec s = (if on then k * x else 0.) + (0. fby s) in s";
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    std::fs::write(folder.path().join("a.zls"), wide).unwrap();
    let trace = |sheet: &str, more: &str, status| {
        std::fs::write(folder.path().join("a.csv"), sheet).unwrap();
        let command = format!("trace a.zls --inputs a.csv --set k=2 {more}");
        let output = safety(&folder, &Vec::from_iter(command.split_whitespace()), status);
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let sheet = "Run 1\r\nOn;X (m)\r\nTRUE;0,5\r\nFALSE;7\r\nTRUE;2\r\n";
    assert_eq!(trace(sheet, "", 0), "step,s\n0,1\n1,1\n2,5\n");
    let long = trace(sheet, "--steps 20000", 0);
    assert_eq!((long.lines().count(), long.lines().last()), (20_001, Some("19999,79993")));
    assert!(trace("x,on\n1,1\n1,2\n", "", 2).contains("line 3: `on` is of type bool"));
    assert!(trace("x,one\n1,1\n", "", 2).contains("no header row has a column `on`"));
    assert!(trace("x,on\n", "", 2).contains("no rows"));
}
