"""Whoever publishes, with whatever QoS and type, is heard or is named."""

import itertools
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Image, LaserScan, PointCloud2

import robot
from ros import BEST_EFFORT, RELIABLE, RETAINED, wait_for

TWIST, STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"

VIEWER = """
import rclpy
from safety_msgs.msg import SuiteState
from visualization_msgs.msg import MarkerArray
rclpy.init()
node = rclpy.create_node("viewer")
node.create_subscription(SuiteState, "safety/state", lambda _: None, 1)
node.create_subscription(MarkerArray, "safety/markers", lambda _: print("seen", flush=True), 1)
rclpy.spin(node)
"""


def lidar_checks(suite, *names):
    """The lidar's checks of these names, in the states published since the last look."""
    checks = [check for state in suite.states() for check in state.checks]
    return [check for check in checks if check.source == "front" and check.name in names]


@pytest.mark.parametrize(
    "qos",
    [[RELIABLE], [BEST_EFFORT], [RELIABLE, BEST_EFFORT]],
    ids=["reliable", "best_effort", "mixed"],
)
def test_every_scan_arrives_once(world, qos):
    _, suite = world.drive(scan_qos=qos)
    time.sleep(2)
    checks = lidar_checks(suite, "valid", "rate")
    assert {check.value for check in checks if check.name == "valid"} == {0}
    rates = [check.value for check in checks if check.name == "rate"]
    assert rates[-1] == pytest.approx(10, abs=2)


@pytest.mark.parametrize("discovery", ["SUBNET", "LOCALHOST"])
def test_large_best_effort_frames_arrive_without_any_setting(world, discovery):
    if int(Path("/proc/sys/net/core/rmem_max").read_text()) < 2_000_000:
        pytest.skip("this kernel allows a socket less than two frames")
    if os.environ["SAFETY_ISOLATED"] != "namespace" and discovery == "SUBNET":
        pytest.skip("discovery must stay on this machine")
    world.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = discovery
    # 1280x960, of which Fast DDS's shared memory would lose most.
    _, suite = world.drive(zoom=32)
    time.sleep(3)
    checks = [check for state in suite.states() for check in state.checks]
    rates = [check.value for check in checks if (check.source, check.name) == ("eye", "rate")]
    assert rates[-1] > 8


def test_no_node_can_be_held_up_by_shared_memory(world):
    if os.environ["SAFETY_ISOLATED"] != "namespace":
        pytest.skip("ROS adds shared memory where discovery is limited to localhost")
    _, suite = world.drive()
    for pid in suite.nodes().values():
        assert "/dev/shm/fast" not in Path(f"/proc/{pid}/maps").read_text()


def test_a_change_of_publisher_does_not_interrupt_the_scans(world):
    plant, suite = world.drive(scan_qos=[RELIABLE])
    suite.forget_states()
    for qos in [BEST_EFFORT, RELIABLE, BEST_EFFORT]:
        [old], new = plant.scanners, plant.node.create_publisher(LaserScan, "scan", qos)
        # The lidar monitor, the envelope and the black box.
        wait_for(lambda new=new: new.get_subscription_count() >= 3, lambda: "not subscribed")
        plant.scanners = [new]
        time.sleep(0.3)
        plant.node.destroy_publisher(old)
        time.sleep(1)
        assert {check.level for check in lidar_checks(suite, "valid", "timeout")} == {"ok"}


def test_large_reliable_images_come_once_and_a_best_effort_camera_can_follow(world):
    plant, suite = world.drive(camera_qos=RELIABLE, zoom=16)
    # The camera monitor and the black box.
    wait_for(lambda: plant.camera.get_subscription_count() == 2, lambda: "received twice")
    plant.zoom = 4
    plant.camera = plant.node.create_publisher(Image, "image", BEST_EFFORT)
    time.sleep(2)
    suite.expect("run")


def test_no_publisher_is_told_apart_from_an_incompatible_one(world):
    plant, suite = world.plant(scan_qos=[]), world.launch()
    suite.explains("scan has no publisher")
    plant.node.create_publisher(PointCloud2, "scan", RELIABLE)
    suite.explains("incompatible", "/plant", "msg/PointCloud2", "msg/LaserScan")
    assert plant.top_speed == 0


@pytest.mark.parametrize("stamped_out", [False, True], ids=["plain_out", "stamped_out"])
@pytest.mark.parametrize("stamped_in", [False, True], ids=["plain_in", "stamped_in"])
def test_plain_and_stamped_commands_pair_up(world, stamped_in, stamped_out):
    types = {"stamped_in": stamped_in, "stamped_out": stamped_out}
    plant, _ = world.drive(robot.configuration(**types), **types)
    assert max(command.speed for command in plant.commands) == plant.wanted


@pytest.mark.parametrize(
    ("side", "verb"), [("stamped_in", "publishes"), ("stamped_out", "subscribes to")]
)
def test_a_command_of_the_other_type_is_reported_by_name(world, side, verb):
    plant, suite = world.plant(**{side: True}), world.launch()
    suite.explains(f"/plant {verb} {STAMPED}", f"set for {TWIST}")
    assert plant.top_speed == 0


def test_a_base_that_asks_for_another_qos_is_reported(world):
    world.domain.node("base").create_subscription(Twist, "cmd_vel", print, RETAINED)
    world.launch().explains("/base asks for another QoS", "transient local")


# Verifies: R23
def test_a_second_publisher_of_the_output_is_a_fault_that_names_it(world):
    plant, suite = world.drive()
    teleop = world.domain.node("teleop", "/cab")
    publisher = teleop.create_publisher(Twist, "/cmd_vel", RELIABLE)
    assert suite.expect("stop", "/cab/teleop").kind == "fault"
    plant.wait_until_stopped()
    teleop.destroy_publisher(publisher)
    plant.wait_until_cruising()


def test_a_publisher_with_our_own_name_is_a_fault_once_it_cannot_be_a_ghost(world):
    _, suite = world.drive(speed=0.3)
    world.domain.node("decision").create_publisher(Twist, "cmd_vel", RELIABLE)
    time.sleep(20)
    suite.expect("run")
    suite.expect("stop", "also published by /decision")


def test_malformed_messages_end_no_node(world):
    plant, suite = world.drive()
    logged = len(suite.log.read_text())
    publishers = [*plant.scanners, plant.odometry, plant.camera, plant.planner]
    for body in [b"", b"\xff" * 44, b"\0" * 20, b"\x7f\xff" * 22]:
        for publisher in publishers:
            publisher.publish(b"\0\1\0\0" + body + b"\0" * 4)
        time.sleep(0.2)
    suite.expect("run")
    log = suite.log.read_text()[logged:]
    assert "pid" not in log
    # The other three fall within the log's pause.
    assert log.count("rejected a message on image") == 1


def test_a_node_that_falls_behind_skips_to_the_newest_scan(world, report):
    rate = 100
    _, suite = world.drive(scan_qos=[RELIABLE], rates={"scan": rate})
    suite.forget_states()
    for _ in range(20):
        suite.signal("lidar_monitor", signal.SIGSTOP)
        time.sleep(0.12)
        suite.signal("lidar_monitor", signal.SIGCONT)
        time.sleep(0.01)
    checks = lidar_checks(suite, "valid", "timeout", "rate")
    judged = min(check.value for check in checks if check.name == "rate")
    report(f"a lidar monitor that is mostly frozen judges {judged:.0f} of {rate} scans a second")
    assert 0 < judged < 0.7 * rate
    assert {check.level for check in checks if check.name in ("valid", "timeout")} == {"ok"}


# Verifies: R20
def test_a_viewer_that_hangs_does_not_slow_the_output(world, report):
    plant, _ = world.drive()
    command = [sys.executable, "-c", VIEWER]
    viewer = subprocess.Popen(command, env=world.environment, stdout=subprocess.PIPE)
    world.enter_context(viewer)
    world.callback(viewer.kill)
    wait_for(lambda: select.select([viewer.stdout], [], [], 0)[0], lambda: "it saw no markers")
    assert viewer.stdout.readline() == b"seen\n"
    viewer.send_signal(signal.SIGSTOP)

    start, seconds = time.time(), 6
    time.sleep(seconds)
    commands = plant.commands_since(start)
    longest = max(after.sent - before.sent for before, after in itertools.pairwise(commands))
    report(f"beside a hung viewer: {len(commands) / seconds:.1f} Hz, longest gap {longest:.3f} s")
    assert len(commands) >= 0.9 * robot.OUTPUT_RATE * seconds
    assert longest < robot.TIMEOUT / 2
    assert commands[-1].speed == plant.wanted
