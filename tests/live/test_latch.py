"""The emergency stop, the latch file and the reset."""

import signal
import time

import pytest
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

import robot
from ros import BEST_EFFORT, RELIABLE, RETAINED, wait_for

RAMP = 1.0
# From a decision to its message, on a busy machine.
SENDING_DELAY = 0.1


def button(world, qos):
    return world.domain.node("button").create_publisher(Bool, "safety/estop", qos)


def connected_button(world, qos):
    publisher = button(world, qos)
    wait_for(publisher.get_subscription_count, lambda: "nobody hears the button")
    # The subscriber learns of the match separately, and a best-effort message is sent only once.
    time.sleep(0.5)
    return publisher


def reset(world):
    return world.domain.call(Trigger, "safety/reset")


def latch_file(world):
    return world.folder / "ros/safety/latch.txt"


# Verifies: R25, R27
@pytest.mark.parametrize("qos", [RELIABLE, BEST_EFFORT], ids=["reliable", "best_effort"])
def test_one_brief_press_latches_and_a_reset_ramps_up_from_zero(world, qos):
    plant, suite = world.drive()
    publisher = connected_button(world, qos)
    publisher.publish(Bool(data=True))
    publisher.publish(Bool(data=False))
    suite.expect("latched", "emergency")
    plant.wait_until_stopped()

    assert reset(world).success
    plant.wait_until_cruising()
    start = max(command.sent for command in plant.commands if command.speed == 0)
    for command in plant.commands_since(start):
        assert command.speed <= RAMP * (command.sent - start + SENDING_DELAY)
    assert not latch_file(world).exists()


# Verifies: R25
def test_a_press_from_before_the_start_is_not_lost(world):
    button(world, RETAINED).publish(Bool(data=True))
    plant, suite = world.plant(), world.launch()
    suite.expect("latched", "emergency")
    assert plant.top_speed == 0


# Verifies: R26
def test_the_latch_outlasts_a_kill_and_a_new_launch(world):
    plant, suite = world.drive()
    publisher = connected_button(world, RELIABLE)
    publisher.publish(Bool(data=True))
    suite.expect("latched", "emergency")
    latched = time.time()
    wait_for(
        lambda: latch_file(world).exists() and latch_file(world).read_text(), lambda: "no file"
    )

    suite.signal("decision", signal.SIGKILL)
    time.sleep(0.5)
    suite.expect("latched", "emergency")
    suite.close()
    world.launch().expect("latched", "emergency")
    time.sleep(2)
    assert {command.speed for command in plant.commands_since(latched)} == {0}

    assert reset(world).success
    plant.wait_until_cruising()


# Verifies: R26
def test_a_reset_is_refused_while_the_cause_lasts(world):
    config = robot.configuration()
    config["decision"]["latch_after"] = 1.5
    plant, suite = world.drive(config)
    scanners, plant.scanners = plant.scanners, []
    suite.expect("latched", "scan")
    answer = reset(world)
    assert not answer.success
    assert "scan" in answer.message

    plant.scanners = scanners
    wait_for(lambda: reset(world).success, lambda: "the reset is still refused")
    plant.wait_until_cruising()


def test_an_unreadable_file_latches(world):
    latch_file(world).mkdir(parents=True)
    world.plant()
    world.launch().expect("latched", "unreadable")


def test_shadow_sends_no_command_and_leaves_the_latch_file_alone(world):
    latch_file(world).parent.mkdir(parents=True)
    latch_file(world).write_text("kept")
    plant, suite = world.plant(speed=0.0), world.launch(shadow="true")
    suite.expect("idle")
    publisher = connected_button(world, RELIABLE)
    publisher.publish(Bool(data=True))
    suite.expect("latched", "emergency")
    publisher.publish(Bool(data=False))
    suite.expect("idle")
    assert plant.node.count_publishers("/cmd_vel") == 0
    suite.close()
    assert latch_file(world).read_text() == "kept"
