//! Each change to the stop path, or to what its proof assumes, must fail the proof.

use super::{edit, read, verify};

fn assert_all_fail(path: &str, mutants: &[(&str, &str)]) {
    let text = read(path);
    for (from, to) in mutants {
        let verdict = verify(&edit(&text, from, to), 1)["verdict"].clone();
        assert!(
            verdict == "refuted" || verdict == "not inductive",
            "`{from}` to `{to}`: {verdict}"
        );
    }
}

const GATE: &str = "crates/robot/envelope/src/gate.zls";

#[test]
fn a_law_without_one_of_its_terms_fails() {
    assert_all_fail(
        GATE,
        &[
            ("peak = max (bound, level)", "peak = level"),
            ("waiting = (peak +", "waiting = (bound +"),
            (
                "max (0., timeout - (peak - level) / braking)",
                "(timeout - (peak - level) / braking)",
            ),
            ("peak * (peak + 2. * obstacle_speed)", "peak * peak"),
            ("max (0., timeout - (peak", "max (0., 0. - (peak"),
            ("(age + confirming + delay)", "(confirming + delay)"),
            ("(age + confirming + delay)", "(age + confirming)"),
            ("level = speed + speed_error", "level = speed"),
            ("<= free - range_error - margin)", "<= free - margin)"),
            ("<= free - range_error - margin)", "<= free - range_error)"),
            ("obstacle_speed) / (2. * braking)", "obstacle_speed) / (2.02 * braking)"),
        ],
    );
}

#[test]
fn a_gate_that_goes_round_the_law_fails() {
    assert_all_fail(
        GATE,
        &[
            ("guess > 0. && fits (guess, age, confirming, bound, free)", "guess > 0."),
            ("let speed = min (lawful, ceiling)", "let speed = min (request, ceiling)"),
        ],
    );
}

#[test]
fn a_robot_that_breaks_an_assumption_fails() {
    assert_all_fail(
        GATE,
        &[
            ("passes && phase = in_force => h <= left", "true"),
            ("passes && phase = in_flight => h <= left", "true"),
            ("else tracked, highest',", "else tracked, 0.,"),
            ("then tracked' else max (held, tracked')", "then tracked' else tracked'"),
            ("tracked - b * h", "tracked - 2. * (b * h)"),
            ("measured >= v", "measured + 0.5 >= v"),
            ("if event = reading then measured else 0.", "0."),
            (
                "if passes || watches then gap",
                "if passes || watches || event = other_arrival then gap",
            ),
        ],
    );
}

#[test]
fn wrong_mode_logic_fails() {
    assert_all_fail(
        "crates/robot/decision/src/modes.zls",
        &[
            ("fault = halt || latch", "fault = latch"),
            ("halt || latch || estop_silent and", "halt || latch and"),
            ("estop || (emergency_latch && (not resets || estop_silent))", "estop"),
            ("(not resets || fault)", "not resets"),
            ("enabled && not emergency_latch", "enabled"),
            ("overridden || stalled", "overridden"),
            ("max (wait - elapsed, 0.)", "max (wait - 2. * elapsed, 0.)"),
            ("max (fault_wait, settle)", "fault_wait"),
            ("max (resume_after, settle)", "resume_after"),
            ("emergency_latch || fault_latch then", "emergency_latch then"),
            ("min (ceiling, slow_speed)", "ceiling"),
            ("ceiling + rise else 0.", "ceiling + rise else ceiling"),
            ("min (if overridden then rescue else admitted, limit)", "limit"),
        ],
    );
}

#[test]
fn a_chain_without_one_of_its_timeouts_fails() {
    assert_all_fail(
        "crates/robot/suite/src/chain.zls",
        &[
            ("now < admission + hold &&", ""),
            ("&& now < evidence + link_timeout", ""),
            ("t >= actuation_delay + hold + output_period", "t >= actuation_delay + hold"),
            ("driven => now <= sent_at + actuation_delay + timeout", "true"),
        ],
    );
}
