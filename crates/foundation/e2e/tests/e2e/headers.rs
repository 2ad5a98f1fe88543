//! What a header catches, and which settings make a link.

use safety_e2e::{DataId, Fault, IdMode, Invalid, Layout, Link, Profile, Sender, Status};

use crate::cases::{Case, cases};

#[test]
fn any_flipped_bit_is_caught() {
    for case in cases(10, 64) {
        let intact = case.protected();
        assert_eq!(case.link.verify(&intact), Ok(case.counter));
        let Layout { profile, id_mode, offset, .. } = case.layout;
        // Where the counter picks the ID, a wrong counter and a wrong ID can cancel.
        let picks = profile.has_id_list() || id_mode == IdMode::Alt;
        for bit in (0..intact.len() * 8).filter(|bit| !picks || bit / 4 != offset * 2 + 2) {
            let mut damaged = intact.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(case.link.verify(&damaged).is_err(), "{:?}, bit {bit}", case.layout);
        }
    }
}

#[test]
fn a_fault_is_named_as_closely_as_the_profile_allows() {
    for (profile, damaged, fault) in [
        (Profile::P4, 1, Fault::Length),
        (Profile::P4, 15, Fault::Corrupt),
        (Profile::P6, 3, Fault::Length),
        (Profile::P6, 15, Fault::CorruptOrForeign),
    ] {
        let link = Link::new(Layout::new(profile, DataId::Number(1))).unwrap();
        let mut message = [0; 16];
        link.protect(&mut message, 0).unwrap();
        message[damaged] ^= 1;
        assert_eq!(link.verify(&message), Err(fault));
    }
}

#[test]
fn a_message_of_another_length_is_refused_and_left_alone() {
    for Case { layout, mut message, .. } in cases(10, 30) {
        let length = message.len();
        let link = Link::new(Layout { lengths: Some((length, length)), ..layout }).unwrap();
        let mut sender = Sender::new(link, 3);
        message.push(0);
        let before = message.clone();
        assert_eq!(sender.protect(&mut message), Err(Fault::TooLong(length)));
        for cut in 0..length {
            assert_eq!(sender.protect(&mut message[..cut]), Err(Fault::TooShort(length)));
            assert_eq!(link.verify(&message[..cut]), Err(Fault::TooShort(length)));
        }
        assert_eq!(message, before);
        sender.protect(&mut message[..length]).unwrap();
        assert_eq!(link.verify(&message[..length]), Ok(3), "a refusal uses no counter");
    }
}

#[test]
fn another_data_id_is_refused() {
    for case in cases(20, 64) {
        let data_id = match case.layout.data_id {
            DataId::Number(id) if case.layout.id_mode == IdMode::Both => DataId::Number(id ^ 1),
            DataId::Number(id) => DataId::Number(id ^ 0x101),
            DataId::List(ids) => DataId::List(ids.map(|id| id ^ 1)),
        };
        let other = Link::new(Layout { data_id, ..case.layout }).unwrap();
        let fault = other.verify(&case.protected());
        assert!(matches!(fault, Err(Fault::DataId | Fault::CorruptOrForeign)), "{fault:?}");
    }
}

#[test]
fn the_nibble_is_compared_and_counter_15_is_illegal() {
    let link = |id| {
        let layout = Layout::new(Profile::P1, DataId::Number(id));
        Link::new(Layout { id_mode: IdMode::Nibble, ..layout }).unwrap()
    };
    let mut message = [0; 8];
    link(0x123).protect(&mut message, 14).unwrap();
    assert_eq!(link(0x223).verify(&message), Err(Fault::DataId));
    assert_eq!(link(0x123).protect(&mut message, 15), Err(Fault::Counter));
    message[1] |= 0xF;
    assert_eq!(link(0x123).verify(&message), Err(Fault::Counter));
}

#[test]
fn settings_that_do_not_go_together_are_refused() {
    use Profile::*;
    let of = |profile, id| Layout::new(profile, DataId::Number(id));
    let listed = |profile| Layout::new(profile, DataId::List([0; 16]));
    for (layout, why) in [
        (of(P2, 1), Invalid::IdKind),
        (listed(P4), Invalid::IdKind),
        (of(P5, 0x10000), Invalid::IdRange(0xFFFF)),
        (Layout { id_mode: IdMode::Nibble, ..of(P11, 0x1000) }, Invalid::IdRange(0xFFF)),
        (Layout { id_mode: IdMode::Alt, ..of(P11, 1) }, Invalid::IdMode),
        (Layout { id_mode: IdMode::Low, ..of(P7, 1) }, Invalid::IdMode),
        (Layout { offset: 1, ..listed(P2) }, Invalid::Offset),
        (Layout { offset: 31, ..of(P1, 1) }, Invalid::Offset),
        (Layout { offset: usize::MAX, ..of(P7, 1) }, Invalid::Offset),
        (Layout { counter_bit: Some(4), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { counter_bit: Some(9), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { counter_bit: Some(8), ..of(P5, 1) }, Invalid::Nibbles),
        (Layout { id_mode: IdMode::Nibble, counter_bit: Some(12), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { nibble_bit: Some(16), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { id_mode: IdMode::Nibble, nibble_bit: Some(4), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { offset: 3, counter_bit: Some(28), ..of(P1, 1) }, Invalid::Nibbles),
        (Layout { offset: 32, counter_bit: Some(0), ..of(P1, 1) }, Invalid::Offset),
        (Layout { lengths: Some((11, 20)), ..of(P4, 1) }, Invalid::Lengths),
        (Layout { lengths: Some((12, 4097)), ..of(P4, 1) }, Invalid::Lengths),
    ] {
        assert_eq!(Link::new(layout), Err(why), "{layout:?}");
    }
}

#[test]
fn settings_at_their_limits_make_a_link_that_ends_with_its_header() {
    use Profile::*;
    let of = |profile, id| Layout::new(profile, DataId::Number(id));
    let nibble = Layout { id_mode: IdMode::Nibble, ..of(P11, 0xFFF) };
    for (layout, shortest) in [
        (of(P5, 0xFFFF), 3),
        (of(P7, u32::MAX), 20),
        (Layout { offset: 4093, ..of(P5, 1) }, 4096),
        (Layout { offset: 30, ..of(P1, 1) }, 32),
        (Layout { offset: 31, counter_bit: Some(0), ..of(P1, 1) }, 32),
        (Layout { counter_bit: Some(44), ..nibble }, 6),
        (Layout { nibble_bit: Some(56), ..nibble }, 8),
    ] {
        assert_eq!(Link::new(layout).map(|link| link.shortest()), Ok(shortest), "{layout:?}");
    }
}

#[test]
fn refusals_are_put_in_words_with_their_numbers() {
    let short = Status::Error(Fault::TooShort(12));
    assert_eq!(short.to_string(), "it is shorter than 12 bytes");
    assert_eq!(Status::OkSomeLost(3).to_string(), "3 were lost before it");
    assert_eq!(Invalid::IdRange(0xFFF).to_string(), "the data ID can be at most 0xfff here");
    assert_eq!(Profile::P22.to_string(), "profile 22");
    assert_eq!(Profile::try_from(3), Err(Invalid::Profile));
    assert_eq!("high".parse::<IdMode>(), Err(Invalid::IdMode));
}
