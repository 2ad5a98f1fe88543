//! The bound on the speed, and the arcs that the robot may be on.

use super::*;
use crate::history::History;

fn twists(history: &History, seconds: f64) -> Vec<Twist> {
    history.twists(at(seconds)).collect()
}

#[test]
fn a_reading_counts_with_its_error_and_within_it_has_no_direction() {
    for (twist, speed, arc) in [
        (ahead(0.06), 0.06, Some(ahead(0.06))),
        (ahead(0.05), 0.05, None),
        (Twist::new(0.0, 0.0, 0.09), 0.045, None),
        (Twist::new(0.04, 0.0, 0.2), 0.1f64.hypot(0.08), Some(Twist::new(0.0, 0.0, 0.2))),
        (ahead(1e5), 5.5, Some(ahead(1e5))),
    ] {
        let mut history = History::default();
        history.add_reading(&settings(), twist, at(1.0));
        near(history.bound(at(1.0), 2.0), speed + 0.05);
        assert_eq!(twists(&history, 1.0), Vec::from_iter(arc));
        assert_eq!(twists(&history, 1.001), []);
    }
}

#[test]
fn a_command_counts_until_its_delay_is_over_and_then_falls_off_by_the_braking() {
    let (settings, mut history) = (settings(), History::default());
    for (seconds, speed) in [(1.0, 1.5), (1.1, 1.5), (1.2, 0.0), (1.3, 0.5)] {
        history.add_command(&settings, ahead(speed), at(seconds));
    }
    assert_eq!(twists(&history, 0.0), [ahead(1.5), ahead(0.5)]);
    assert_eq!(twists(&history, 1.32), [ahead(1.5), ahead(0.5)]);
    assert_eq!(twists(&history, 1.33), [ahead(0.5)]);
    for (seconds, bound) in [(0.0, 1.52), (1.32, 1.52), (1.62, 0.92), (3.0, 0.0)] {
        near(history.bound(at(seconds), 2.0), bound);
    }
    let mut idle = History::default();
    idle.add_command(&settings, Twist::ZERO, at(1.0));
    near(idle.bound(at(1.0), 2.0), 0.0);
}

#[test]
fn folding_drops_old_records_and_keeps_their_bound() {
    let (settings, mut random) = (settings(), Rng::with_seed(1));
    let (mut folded, mut whole) = (History::default(), History::default());
    for step in 0..60 {
        let (now, twist) = (at(0.1 * f64::from(step)), ahead(0.1 + random.f64()));
        for history in [&mut folded, &mut whole] {
            history.add_reading(&settings, twist, now);
        }
        folded.fold(now, 2.0);
        assert_eq!(twists(&folded, 0.0), [twist]);
        near(folded.bound(now, 2.0), whole.bound(now, 2.0));
    }
    whole.add_reading(&settings, Twist::ZERO, at(3.0));
    assert_eq!(whole.measured, Some((at(0.0), at(5.9))));
}
