//! The airbag's contracts, against Z3 and against the real E2E receiver.

use safety_e2e::{DataId, Layout, Link, Profile, Receiver, Resync};
use safety_stream::{Machine, Module, World};

use super::{edit, read, verify};

const AIRBAG: &str = "config/examples/airbag.zls";

#[test]
fn the_parts_give_both_properties_and_the_bound_is_tight() {
    let text = read(AIRBAG);
    assert_eq!(verify(&text, 0)["verdict"], "proved");
    assert_eq!(verify(&edit(&text, "deadline = 4", "deadline = 3"), 1)["verdict"], "refuted");
    let weak_crc = verify(&edit(&text, "intact => got_alarm = alarm &&", "intact =>"), 1);
    assert!(weak_crc["broken"].to_string().contains("only after a collision"), "{weak_crc}");
}

#[test]
fn each_assumption_is_needed() {
    let text = read(AIRBAG);
    let assumptions: Vec<_> = text.lines().filter(|line| line.starts_with("  assume")).collect();
    assert_eq!(assumptions.len(), 3);
    for assumption in assumptions {
        // Without the helping claim, which restates the third assumption.
        let text = edit(&edit(&text, assumption, ""), "collided = collision &&", "");
        let finding = verify(&text, 1);
        assert_eq!(finding["verdict"], "refuted", "{assumption}");
        assert!(finding["broken"].to_string().contains("within 4 ticks"), "{finding}");
        assert_eq!(finding["steps"].as_array().unwrap().len(), 5);
    }
}

/// Gives the receiver every value of the contract's inputs, `depth` steps deep. Returns the number
/// of runs, or `None` if the contract rejects an answer.
fn explore(link: Link, receiver: &Receiver, contract: &Machine, depth: u32) -> Option<u32> {
    if depth == 0 {
        return Some(1);
    }
    let intact = (0..15).map(|counter| (true, true, counter));
    let try_one = |(arrived, intact, counter): (bool, bool, u32)| {
        let (mut receiver, mut contract, mut message) =
            (receiver.clone(), contract.clone(), [0; 8]);
        link.protect(&mut message, counter).unwrap();
        message[7] ^= u8::from(!intact);
        let ok = receiver.check(arrived.then_some(&message)).is_ok();
        contract.step(&[arrived.into(), intact.into(), counter.into(), ok.into()], &[]);
        let holds = contract.claims().all(|holds| holds);
        holds.then(|| explore(link, &receiver, &contract, depth - 1))?
    };
    intact.chain([(true, false, 1), (false, true, 1)]).map(try_one).sum()
}

#[test]
fn the_real_checker_meets_its_contract_in_every_short_run() {
    let link = Link::new(Layout::new(Profile::P1, DataId::Number(0x123))).unwrap();
    let runs = |promised: u32, real: u32| {
        let mut module = Module::compile(AIRBAG, &read(AIRBAG)).unwrap();
        module.set("max_delta", &promised.to_string()).unwrap();
        let contract = Machine::new(&module.node(Some("checker")).unwrap(), World::Model).unwrap();
        let receiver = Receiver::with_resync(link, real, Resync { max_stalls: 14, messages: 0 });
        explore(link, &receiver, &contract, 4)
    };
    for max_delta in [1, 2, 7, 14] {
        assert_eq!(runs(max_delta, max_delta), Some(17u32.pow(4)));
    }
    assert_eq!(runs(2, 1), None);
}
