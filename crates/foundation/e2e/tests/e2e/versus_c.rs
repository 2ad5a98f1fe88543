//! The C header, whose CRCs share no code with the crate's.

use std::fmt::{Display, Write};
use std::fs::{self, File};
use std::process::Command;

use fastrand::Rng;
use safety_e2e::{DataId, Layout, Link, Profile};

use crate::cases::{Case, cases};

// As in `e2e_status`.
const OK: u8 = 0;
const ERROR: u8 = 1;
const REPEATED: u8 = 2;
const WRONG_SEQUENCE: u8 = 3;
const INITIAL: u8 = 4;
const UNTIMELY: u8 = 5;

/// Calls for `driver.c`, and the answer that each must get.
#[derive(Default)]
struct Script {
    calls: String,
    answers: Vec<String>,
}

impl Script {
    fn add(&mut self, action: char, case: &Case, now: i64, message: &[u8], answer: impl Display) {
        let Layout { profile, data_id, id_mode, offset, .. } = case.layout;
        let (id, list) = match data_id {
            DataId::Number(id) => (id, [0; 16]),
            DataId::List(list) => (0, list),
        };
        let link = format!("{} {id} {} {}", profile as u32, hex::encode(list), id_mode as u32);
        let (counter, message) = (case.counter, hex::encode(message));
        writeln!(self.calls, "{action} {link} {offset} {counter} {now} {message}").unwrap();
        self.answers.push(answer.to_string());
    }

    fn assert_answers(&self, compiler: &str, language: [&str; 2]) {
        let (folder, root) = (tempfile::tempdir().unwrap(), env!("CARGO_MANIFEST_DIR"));
        let (program, input) = (folder.path().join("driver"), folder.path().join("input"));
        let mut compile = Command::new(compiler);
        compile.current_dir(root).args(language).args(["-Iinclude", "tests/e2e/driver.c"]);
        compile.args(["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]);
        assert!(compile.arg("-o").arg(&program).status().unwrap().success());
        fs::write(&input, &self.calls).unwrap();
        let output = Command::new(program).stdin(File::open(input).unwrap()).output().unwrap();
        let output = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.lines().count(), self.answers.len());
        for ((call, answer), expected) in self.calls.lines().zip(output.lines()).zip(&self.answers)
        {
            assert_eq!(answer, expected, "{call}");
        }
    }
}

fn headers(script: &mut Script) {
    let mut rng = Rng::with_seed(2);
    for case in cases(100, 40).chain(cases(20, 900)) {
        let mut message = case.protected();
        let next =
            (u64::from(case.counter) + 1) % (u64::from(case.link.profile().last_counter()) + 1);
        script.add('p', &case, 0, &case.message, format!("{} {next}", hex::encode(&message)));
        script.add('v', &case, 0, &message, case.counter);
        script.add('p', &case, 0, &message[..case.link.shortest() - 1], "refused");
        let at = case.layout.offset + rng.usize(..case.link.profile().header());
        message[at] ^= 1 << rng.u8(..8);
        let verdict = case.link.verify(&message).map_or("refused".into(), |n| n.to_string());
        script.add('v', &case, 0, &message, verdict);
    }
}

/// The driver's one receiver allows a step of 2 and an age of 0.3 s.
fn runs(script: &mut Script) {
    const MILLISECOND: i64 = 1_000_000;
    let mut case = Case::new(Profile::P11, 8, &mut Rng::with_seed(0));
    for (counter, status) in [(13, INITIAL), (0, OK), (0, REPEATED), (3, WRONG_SEQUENCE), (4, OK)] {
        case.counter = counter;
        script.add('c', &case, 0, &case.protected(), status);
    }
    script.add('c', &case, 0, &[0], ERROR);

    case.layout = Layout::new(Profile::P7, DataId::Number(9));
    case.link = Link::profile7(9);
    for (counter, sent, now, status) in [
        (5, 5000, 5000, OK),
        (7, 5100, 5400, OK),
        (6, 5050, 5100, UNTIMELY),
        (8, 5200, 5501, UNTIMELY),
        (8, 5700, 5599, UNTIMELY),
        (8, 5700, 5600, OK),
        (9, 1000, 1000, OK),
    ] {
        let (sent, now, body) = (sent * MILLISECOND, now * MILLISECOND, [0, 1, 0, 0, 1]);
        case.counter = counter;
        case.message = [&[0; 20][..], &sent.to_le_bytes(), &body].concat();
        let wrapped = format!("{} {}", hex::encode(case.protected()), counter + 1);
        script.add('w', &case, sent, &[&[0; 28][..], &body].concat(), wrapped);
        script.add('u', &case, now, &case.protected(), status);
    }
}

#[test]
fn the_header_agrees_with_the_crate_as_c_and_as_cpp() {
    let mut script = Script::default();
    headers(&mut script);
    runs(&mut script);
    script.assert_answers("cc", ["-xc", "-std=c99"]);
    script.assert_answers("c++", ["-xc++", "-std=c++11"]);
}
