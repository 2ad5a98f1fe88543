//! Protected topics: the command, the emergency stop, the output, a user's own, and CAN frames.

use std::path::Path;
use std::process::Command as Process;

use safety_base::{Now, Stamp, Twist};
use safety_e2e::{DataId, Layout, Link, Profile};
use safety_suite::{Config, Start, wire};
use safety_wire::{Bool, Command, Message, Mode, Protected, Writer};

use crate::rig::*;

const INPUT: &str = "/cmd_vel_in";
const ESTOP: &str = "/safety/estop";
const COMMAND: &str = "e2e: {command: {data_id: 1}}\n";
/// Where the message starts in a `Protected` in profile 7.
const MESSAGE_AT: usize = 8 + 28;

/// Written from docs/e2e.md, and not with the suite's own sender.
fn wrap(data_id: u32, counter: usize, sent: Stamp, message: &[u8]) -> Vec<u8> {
    let mut data = [&[0; 20], &sent.0.to_le_bytes()[..], message].concat();
    Link::profile7(data_id).protect(&mut data, counter as u32).unwrap();
    Protected(&data).to_bytes()
}

/// What arrives in a fault's nth period, given the time and all that has been sent.
type Fault = fn(usize, Stamp, &[Vec<u8>]) -> Vec<Vec<u8>>;

const HEALTHY: Fault = |_, _, sent| vec![back(sent, 0)];
const LOSS: Fault = |_, _, _| vec![];
const CORRUPTION: Fault = |_, _, sent| {
    let mut bytes = back(sent, 0);
    let at = (MESSAGE_AT + 4 + 6).min(bytes.len() - 1);
    bytes[at] ^= 0x21;
    vec![bytes]
};
/// With the words in the stop's cause, and the seconds until a zero is sent.
const FAULTS: [(Fault, &str, f64); 6] = [
    (|n, _, sent| vec![back(sent, n + 1)], "rejected", 0.5),
    (|n, _, sent| Vec::from_iter((n >= 14).then(|| back(sent, 14))), "s old", 0.5),
    (|n, now, sent| vec![back(sent, 0), forged(1, 1000 + n, now)], "out of sequence", 0.1),
    (|_, now, sent| vec![forged(2, sent.len() - 1, now)], "data ID", 0.15),
    (|n, _, sent| (0..n % 2 * 2).map(|ago| back(sent, ago)).collect(), "older than", 0.3),
    (CORRUPTION, "CRC", 0.15),
];

fn back(sent: &[Vec<u8>], periods: usize) -> Vec<u8> {
    sent[sent.len() - 1 - periods].clone()
}

fn forged(data_id: u32, counter: usize, now: Stamp) -> Vec<u8> {
    wrap(data_id, counter, now, &command(None, forward(1.2)))
}

/// A sender at 20 Hz, and the suite that listens to it.
struct Bench {
    rig: Rig,
    topic: &'static str,
    message: Vec<u8>,
    sent: Vec<Vec<u8>>,
}

impl Bench {
    fn new(section: &str, topic: &'static str, message: Vec<u8>) -> Self {
        let mut rig = Rig::new(config(&[], section));
        if topic != INPUT {
            rig.command(0.3, 0.0);
        }
        let mut bench = Self { rig, topic, message, sent: Vec::new() };
        assert_eq!(bench.run(100, HEALTHY), forward(0.3), "{}", bench.rig.state().cause);
        bench
    }

    fn of_command() -> Self {
        Self::new(COMMAND, INPUT, command(None, forward(0.3)))
    }

    fn run(&mut self, periods: usize, fault: Fault) -> Twist {
        for n in 0..periods {
            let now = self.rig.runner.time();
            self.sent.push(wrap(1, self.sent.len(), now, &self.message));
            for bytes in fault(n, now, &self.sent) {
                let _ = self.rig.runner.deliver(self.topic, &bytes);
            }
            self.rig.run(0.05);
        }
        self.rig.run(0.0)
    }

    /// Seconds from a fault's start to the first zero.
    fn suffer(&mut self, fault: Fault) -> f64 {
        self.rig.sent.clear();
        assert_eq!(self.run(30, fault), Twist::ZERO);
        assert!(self.rig.sent.iter().all(|(_, twist)| twist.x <= 0.3));
        let zero = self.rig.sent.iter().find(|(_, twist)| *twist == Twist::ZERO);
        zero.unwrap().0 - self.rig.sent[0].0
    }
}

#[test]
fn one_fault_of_any_kind_costs_only_its_own_message() {
    let mut bench = Bench::of_command();
    bench.rig.sent.clear();
    for fault in FAULTS.map(|(fault, ..)| fault).into_iter().chain([LOSS]) {
        // An insertion is two errors by itself, and a reordering takes two periods.
        let is_insertion = fault(0, Stamp(0), &bench.sent).len() == 2;
        bench.run(if is_insertion { 1 } else { 2 }, fault);
        bench.run(10, HEALTHY);
    }
    bench.run(15, |n, _, sent| match n {
        0 => vec![],
        14 => vec![back(sent, 0), back(sent, 14)],
        _ => vec![back(sent, 0)],
    });
    assert_eq!(bench.run(10, HEALTHY), forward(0.3));
    assert!(bench.rig.sent.iter().all(|&(_, twist)| twist == forward(0.3)));
    bench.rig.assert_never_stopped();
}

// Verifies: R24
#[test]
fn a_lasting_fault_is_a_stop_that_names_it_and_ends_with_it() {
    let mut bench = Bench::of_command();
    for (fault, words, within) in FAULTS {
        let took = bench.suffer(fault);
        assert!(took <= within + 1e-9, "{words}: {took}");
        bench.rig.assert_cause(Mode::Stop, "command.integrity", words);
        assert_eq!(bench.run(70, HEALTHY), forward(0.3), "{words}");
    }
    assert!(bench.suffer(LOSS) <= 0.5);
    assert_eq!(bench.rig.state().mode, Mode::Idle);
    assert_eq!(bench.run(2, HEALTHY), forward(0.3));
}

// Verifies: R24
#[test]
fn a_replayed_run_and_a_plain_command_never_move_the_robot() {
    let replay: Fault = |n, _, sent| vec![sent[n].clone()];
    for fault in [replay, |_, _, _| vec![command(None, forward(1.0))]] {
        let mut bench = Bench::of_command();
        bench.run(20, LOSS);
        assert_eq!(bench.suffer(fault), 0.0);
        assert!(bench.rig.sent.iter().all(|&(_, twist)| twist == Twist::ZERO));
        bench.rig.assert_cause(Mode::Stop, "command.integrity", "rejected");
    }
}

#[test]
fn a_sender_may_restart_and_its_zero_counts_at_once() {
    let mut bench = Bench::of_command();
    bench.sent.clear();
    bench.run(20, HEALTHY);
    bench.rig.assert_never_stopped();
    bench.sent.clear();
    bench.message = command(None, Twist::ZERO);
    assert_eq!(bench.run(1, HEALTHY), Twist::ZERO);
}

// Verifies: R25
#[test]
fn a_protected_emergency_stop_latches_on_any_intact_press_and_stops_on_damage() {
    let section = "estop: {rate: 20}\ne2e: {estop: {data_id: 1}}\n";
    let mut bench = Bench::new(section, ESTOP, Bool(false).to_bytes());
    bench.run(1, CORRUPTION);
    bench.run(10, HEALTHY);
    bench.rig.assert_never_stopped();
    for (fault, check) in [(CORRUPTION, "estop.integrity"), (LOSS, "estop.timeout")] {
        assert!(bench.suffer(fault) <= 0.3);
        bench.rig.assert_cause(Mode::Stop, check, "");
        assert_eq!(bench.run(70, HEALTHY), forward(0.3));
    }
    bench.run(1, |_, now, _| vec![wrap(1, 9999, now - 60.0, &Bool(true).to_bytes())]);
    bench.rig.assert_cause(Mode::Latched, "estop.pressed", "");
    // A release that is replayed from before the press is none.
    bench.run(5, |n, _, sent| vec![sent[n].clone()]);
    assert!(bench.rig.runner.reset().is_err());
    bench.run(20, HEALTHY);
    assert!(bench.rig.runner.reset().is_ok());
}

fn with_protected_output() -> Config {
    config(&[("topic: /cmd_vel,", "topic: /base,")], "e2e: {output: {data_id: 3}}\n")
}

#[test]
fn every_command_to_the_base_is_protected_and_the_odometry_monitor_reads_them() {
    let mut rig = Rig::new(with_protected_output());
    rig.command(1.0, 0.0);
    rig.run(5.0);
    let sent = rig.published["/base"].clone();
    assert_eq!(Command::decode(&sent[MESSAGE_AT..], false).unwrap().twist, forward(1.0));
    rig.feed("/odom", 0.05, |stamp| Some(odometry(stamp, forward(-0.5))));
    rig.run(2.0);
    assert_eq!((rig.state().mode, &*rig.state().check), (Mode::Stop, "direction"));

    let nodes = wire(&rig.config, &Start::default());
    let mut decision = nodes.into_iter().find(|node| node.name == "decision").unwrap();
    let mut out = Vec::new();
    decision.core.handle_tick(Now::default(), &mut out);
    decision.core.handle_shutdown(Now::at(Stamp(5)), &mut out);
    out.retain(|(port, _)| decision.outputs[*port].topic == "/base");
    let zero = |counter, sent| wrap(3, counter, Stamp(sent), &command(None, Twist::ZERO));
    assert_eq!(Vec::from_iter(out.into_iter().map(|(_, bytes)| bytes)), [zero(0, 0), zero(1, 5)]);
    let on_base = decision.inputs.iter().filter(|input| input.topic == "/base");
    assert_eq!(Vec::from_iter(on_base.map(|input| input.type_name)), [Protected::TYPE]);
}

const TOOL: &str = "e2e:
  protect:
    tool: {from: /tool, to: /tool_e2e, type: farm_msgs/Tool, profile: 4, data_id: 0x0a0b0c0d}
  check:
    tool: {from: /tool_e2e, to: /checked, type: farm_msgs/msg/Tool, profile: 4, data_id: 0x0a0b0c0d, rate: 20}
";
/// A `uint8` and a `float64`, with what a serialiser left between them, and three bytes after.
const PADDED: [u8; 23] = *b"\0\x01\0\x03\x01\xAA\xAA\xAA\xAA\xAA\xAA\xAA12345678\xBB\xBB\xBB";

fn with_tool(more: &str) -> Rig {
    let mut rig = Rig::new(config(&[], &format!("{TOOL}{more}")));
    rig.command(1.0, 0.0);
    assert_eq!(rig.run(3.0).x > 0.0, !more.is_empty());
    rig.repeat("/tool", PADDED.into());
    assert_eq!(rig.run(4.0), forward(1.0), "{}", rig.state().cause);
    rig
}

#[test]
fn a_users_message_travels_byte_for_byte_and_its_silence_is_a_stop() {
    let mut rig = with_tool("");
    assert_eq!(rig.published["/checked"], PADDED);
    assert_eq!(rig.runner.expects("/tool"), Some("farm_msgs/msg/Tool"));
    for (node, check) in [("e2e_protect", "tool.timeout"), ("e2e_checker", "e2e_checker.link")] {
        rig.runner.freeze(node, true);
        assert!(rig.time_to_zero() <= 0.37);
        rig.assert_cause(Mode::Stop, check, "");
        rig.runner.freeze(node, false);
        assert_eq!(rig.run(4.0), forward(1.0));
    }

    let mut rig = with_tool("decision: {reactions: {tool: {bad: slow}}}\n");
    rig.silence("/tool");
    assert_eq!(rig.run(1.0), forward(0.5));
}

#[test]
fn what_waited_while_the_protector_stood_still_is_not_passed_as_new() {
    let mut rig = with_tool("");
    rig.runner.freeze("e2e_protect", true);
    rig.run(1.0);
    rig.runner.freeze("e2e_protect", false);
    rig.published.clear();
    rig.run(0.01);
    assert!(rig.published.contains_key("/tool_e2e") && !rig.published.contains_key("/checked"));
}

/// A `can_msgs/Frame`.
fn frame(stamp: Stamp, id: u32, [remote, extended, error]: [bool; 3], data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    header(stamp).write(&mut writer);
    writer.u32(id).bool(remote).bool(extended).bool(error).u8(data.len() as u8);
    (0..8).for_each(|at| _ = writer.u8(*data.get(at).unwrap_or(&0xCC)));
    bytes
}

#[test]
fn can_frames_are_protected_and_checked_by_identifier_in_place() {
    let section = "e2e:
  protect:
    lift: {from: /out, to: /to_bus, can: {id: 0x18ff0001, offset: 2}, profile: 5, data_id: 7}
  check:
    pump: {from: /bus, to: /valid, can: {id: 0x120, length: 6}, profile: 11, data_id: 0x123, rate: 20}
    tank: {from: /bus, to: /valid, can: {id: 0x121}, profile: 11, data_id: 0x123, rate: 20}
decision: {reactions: {tank: {bad: ignore}}}
";
    let protect = |layout, mut data: Vec<u8>, counter| {
        Link::new(layout).unwrap().protect(&mut data, counter).unwrap();
        data
    };
    let pump =
        |n: u32| protect(Layout::new(Profile::P11, DataId::Number(0x123)), vec![9; 6], n % 15);
    let mut rig = Rig::new(config(&[], section));
    rig.command(1.0, 0.0);
    for n in 0..100 {
        let now = rig.runner.time();
        let own = frame(now, 0x120, [false; 3], &pump(n));
        rig.runner.deliver("/bus", &own).unwrap();
        let flags = [[true, false, false], [false, true, false], [false, false, true]];
        for (id, flags) in flags.map(|flags| (0x120, flags)).into_iter().chain([(5, [false; 3])]) {
            rig.runner.deliver("/bus", &frame(now, id, flags, &[1; 6])).unwrap();
        }
        rig.run(0.05);
        assert_eq!(rig.published.get("/valid"), (n > 0).then_some(&own));
    }
    assert_eq!(rig.run(0.0), forward(1.0), "{}", rig.state().cause);
    for n in 100..103 {
        let short = frame(rig.runner.time(), 0x120, [false; 3], &pump(n)[..5]);
        assert!(rig.runner.deliver("/bus", &short).is_err());
    }
    rig.run(0.01);
    rig.assert_cause(Mode::Stop, "pump.integrity", "shorter than 6 bytes");

    let lift = |data: &[u8]| frame(Stamp(0), 0x18ff_0001, [false, true, false], data);
    rig.runner.deliver("/out", &lift(&[4; 7])).unwrap();
    rig.run(0.01);
    let layout = Layout { offset: 2, ..Layout::new(Profile::P5, DataId::Number(7)) };
    assert_eq!(rig.published["/to_bus"], lift(&protect(layout, vec![4; 7], 0)));
    assert!(rig.runner.deliver("/out", &lift(&[4; 4])).is_err());
    for cut in 0..lift(&[4; 8]).len() {
        assert!(rig.runner.deliver("/out", &lift(&[4; 8])[..cut]).is_err(), "{cut}");
    }
}

#[test]
fn the_python_example_joins_in_at_both_ends() {
    const PROGRAM: &str = "import sys, safety_e2e as e2e
now, first, second, third, plain = int(sys.argv[1]), *map(bytes.fromhex, sys.argv[2:])
print(e2e.Sender(1, 7).wrap(plain, now).hex())
receiver = e2e.Receiver(3)
for data, late in (first, 0), (third[:-1], 0), (third, 10**9), (third, 0), (third, 0), (second, 0):
    print((receiver.unwrap(data, now + late) or b'').hex())
print(e2e.Receiver(4, counter=receiver.counter - 1).unwrap(third, now))";
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let mut rig = Rig::new(with_protected_output());
    rig.command(1.0, 0.0);
    let sent = [5.0, 0.02, 0.02].map(|seconds| {
        rig.run(seconds);
        hex(&rig.published["/base"][8..])
    });
    let (now, plain) = (rig.runner.time(), command(None, forward(1.0)));
    let output = Process::new("python3")
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/foundation/e2e/python"))
        .args(["-B", "-c", PROGRAM, &now.0.to_string()])
        .args(sent)
        .arg(hex(&plain))
        .output()
        .unwrap();
    let expected =
        format!("{}\n\n\n\n{}\n\n\nNone\n", hex(&wrap(1, 7, now, &plain)[8..]), hex(&plain));
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{output:?}");
}

#[test]
fn the_documented_section_loads() {
    let page = include_str!("../../docs/e2e.md");
    let section = page.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap();
    let nodes = wire(&config(&[], section), &Start::default());
    let inputs = |name| nodes.iter().find(|node| node.name == name).unwrap().inputs.len();
    assert_eq!((inputs("e2e_protect"), inputs("e2e_checker")), (2, 4));
}

#[test]
fn a_mistake_in_the_section_is_named() {
    let relay = |role: &str, keys: &str| format!("{{{role}: {{a: {{data_id: 1, {keys}}}}}}}");
    let check = |keys: &str| relay("check", &format!("from: /a, rate: 10, {keys}"));
    let protect = |keys: &str| relay("protect", &format!("from: /a, {keys}"));
    let many = (0..300).map(|n| format!("n{n}: {{from: /n{n}, rate: 1, data_id: {n}}}"));
    for (section, words) in [
        ("{command: }".into(), "e2e.command: missing: give its `data_id`"),
        ("{command: {profile: 4}}".into(), "e2e.command.data_id: missing"),
        ("{command: {dataid: 4}}".into(), "the nearest known one is `data_id`"),
        ("{command: {data_id: 1, profile: 3}}".into(), "the profiles are 1, 2, 4"),
        ("{command: {data_id: 1, profile: 11}}".into(), "a command does not fit in profile 11"),
        ("{command: {data_id: 1, profile: 22}}".into(), "a list of 16 data IDs"),
        ("{command: {data_id: 1, window: 0}}".into(), "e2e.command.window: 0 is not between"),
        ("{command: {data_id: 1, max_errors: 10}}".into(), "10 is not between 0 and 9"),
        ("{command: {data_id: 1, max_age: .nan}}".into(), "e2e.command.max_age: NaN"),
        ("{output: {data_id: 1, max_age: 1}}".into(), "e2e.output.max_age: it has no meaning"),
        ("{command: {data_id: 1}, output: {data_id: 1}}".into(), "same data ID as e2e.command"),
        ("{estop: {data_id: 1}}".into(), "it needs `estop.rate`"),
        (relay("check", "from: /a"), "e2e.check.a.rate: missing"),
        (check("to: /b"), "e2e.check.a.type: missing"),
        (check("to: /b, type: Twist"), "a type is written like"),
        (check("to: /cmd_vel, type: geometry_msgs/Twist"), "only the suite itself"),
        (check("to: /safety/stop, type: std_msgs/Bool"), "only the suite itself"),
        (check("can: {id: 1}"), "e2e.check.a.profile: missing"),
        (check("can: {id: 1}, profile: 4"), "this takes 12 bytes, and a frame holds 8"),
        (check("can: {id: 0x800, extended: false}, profile: 5"), "at most 0x7ff"),
        (check("can: {id: 1}, profile: 5, to: a"), "lead in a circle"),
        (protect("to: /cmd_vel_in, type: geometry_msgs/Twist"), "Twist in command.input"),
        (protect("to: /b c, type: std_msgs/Bool"), "is not a ROS topic name"),
        ("{check: {front: {from: /a, rate: 1, data_id: 1}}}".into(), "has this name too"),
        (format!("{{check: {{{}}}}}", Vec::from_iter(many).join(", ")), "the limit is 256 links"),
    ] {
        let text = text(&[], &format!("e2e: {section}\n"));
        let error = Config::parse(&text, Path::new("robot.yaml")).unwrap_err().to_string();
        assert!(error.contains(words), "{section}: {error}");
    }
}
