"""The robot drives at a wall through the launched nodes, while they die and freeze."""

import signal
import time

import pytest

import robot
from ros import wait_for
from suite import NODES

SPEEDS = [0.3, 1.0, 2.0]
REST_WITHIN = 0.15
# Seconds of travel between a fault and the point where an undisturbed run began to brake.
LEAD = 0.05
# A busy machine may slow the robot before the fault is due. Such a run must keep the margin too,
# but it does not count, and is made again.
ATTEMPTS = 4

braking_gaps = {}


class InsideMargin(AssertionError):
    pass


class Approach:
    def __init__(self, world, speed, timeout=robot.TIMEOUT):
        self.speed = speed
        # Room to gain speed, to cruise for about a second, and to brake.
        gap = speed**2 / robot.BRAKING + 2.2 * speed + 0.5
        self.plant = world.plant(speed=speed, gap=gap, timeout=timeout)
        self.suite = world.launch()

    def until(self, condition, what):
        def reached():
            if self.plant.gap < robot.MARGIN:
                raise InsideMargin(f"{self.plant.gap:.3f} m from the wall")
            return condition()

        wait_for(reached, lambda: f"never {what}: {self.plant.gap:.3f} m from the wall")

    def rest(self):
        """How far outside the margin it comes to rest, with the wall as the only cause."""

        def rests():
            return self.plant.still_for > 1.0 and self.plant.gap <= robot.MARGIN + REST_WITHIN

        self.until(rests, "at rest")
        self.suite.expect("stop", "obstacle")
        self.until(rests, "at rest again")
        return self.plant.gap - robot.MARGIN

    def braking_gap(self):
        """The gap at the last command of full speed, unless a stop cut the cruise short."""
        commands = self.plant.commands
        full = [index for index, command in enumerate(commands) if command.speed >= self.speed]
        if not full or any(command.speed == 0 for command in commands[full[-1] :][:10]):
            return None
        return commands[full[-1]].gap


def undisturbed(new_world, speed):
    for _ in range(ATTEMPTS):
        with new_world() as world:
            approach = Approach(world, speed)
            rest = approach.rest()
            if gap := approach.braking_gap():
                braking_gaps[speed] = gap
                return approach.plant.top_speed, rest
    pytest.fail(f"never cruised at {speed} m/s until it was time to brake")


def disturbed(new_world, speed, fault, timeout=robot.TIMEOUT):
    """How far outside the margin it first stands still after the fault, and finally rests."""
    if speed not in braking_gaps:
        undisturbed(new_world, speed)
    due = braking_gaps[speed] + LEAD * speed
    for _ in range(ATTEMPTS):
        with new_world() as world:
            approach = Approach(world, speed, timeout)
            plant = approach.plant
            approach.until(lambda plant=plant: plant.gap <= due, "near the wall")
            if plant.base.speed < speed:
                approach.rest()
                continue
            fault(approach)
            approach.until(lambda plant=plant: plant.base.speed == 0, "stopped")
            stopped = plant.gap - robot.MARGIN
            return stopped, approach.rest()
    pytest.fail(f"never at {speed} m/s just before braking was due")


def noticed(approach, node):
    if node != "decision":
        approach.suite.expect("stop", node)


def kill(node):
    def fault(approach):
        approach.suite.signal(node, signal.SIGKILL)
        noticed(approach, node)

    return fault


def freeze(node):
    def fault(approach):
        approach.suite.signal(node, signal.SIGSTOP)
        noticed(approach, node)
        # It wakes while the base is braking, when a stale command would do most harm.
        approach.until(lambda: approach.plant.base.speed < approach.speed / 2, "braking")
        approach.suite.signal(node, signal.SIGCONT)

    return fault


def freeze_envelope_then_kill_decision(approach):
    approach.suite.signal("envelope", signal.SIGSTOP)
    # Most of the hold passes, so the base's timeout starts as late as it can.
    time.sleep(0.07)
    approach.suite.signal("decision", signal.SIGKILL)
    approach.suite.explains("envelope")
    approach.suite.signal("envelope", signal.SIGCONT)


FAULTS = {
    **{f"{node}_killed": kill(node) for node in NODES},
    **{f"{node}_frozen": freeze(node) for node in NODES},
    "envelope_frozen_then_decision_killed": freeze_envelope_then_kill_decision,
}


# Verifies: R1
@pytest.mark.parametrize("speed", SPEEDS)
def test_reaches_its_speed_and_rests_just_outside_the_margin(new_world, report, speed):
    top_speed, rest = undisturbed(new_world, speed)
    report(f"{speed} m/s: brakes {braking_gaps[speed]:.2f} m from the wall, rests {rest:+.3f} m")
    assert top_speed == pytest.approx(speed + robot.SPEED_ERROR)
    assert 0 <= rest <= REST_WITHIN


# Verifies: R2, R16
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("speed", SPEEDS)
def test_stays_outside_the_margin_and_recovers(new_world, report, speed, fault):
    stopped, rest = disturbed(new_world, speed, FAULTS[fault])
    report(f"{speed} m/s, {fault}: stops {stopped:+.3f} m, rests {rest:+.3f} m")
    assert 0 <= rest <= REST_WITHIN


def test_crosses_the_margin_if_the_configuration_understates_the_timeout(new_world):
    with pytest.raises(InsideMargin):
        disturbed(new_world, 1.0, FAULTS["decision_frozen"], timeout=4 * robot.TIMEOUT)
