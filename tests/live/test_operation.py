"""A robot in service: the shadow day, a rescue, the black box, systemd and a clock that steps."""

import itertools
import json
import os
import signal
import socket
import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

import robot
import sensors
import stresses
from ros import RELIABLE, RETAINED, wait_for

CRAWL = 0.3


def clips(world):
    return sorted(path.parent for path in world.folder.glob("ros/safety/black_box/*/metadata.yaml"))


def test_in_shadow_another_node_drives_and_the_suite_only_judges(world):
    plant = world.plant(gap=3.5)
    suite = world.launch(shadow="true")
    suite.expect("run")
    wheels = world.domain.node("pilot").create_publisher(Twist, "cmd_vel", RELIABLE)
    plant.every(0.05, lambda: wheels.publish(sensors.command(0, 0.5, stamped=False)))
    suite.expect("stop", "obstacle")
    publishers = plant.node.get_publishers_info_by_topic("/cmd_vel")
    assert [publisher.node_name for publisher in publishers] == ["pilot"]
    assert {command.speed for command in plant.commands} == {0.5}
    assert plant.node.count_publishers("/safety/speed_limit") == 0


class Joystick:
    """As joy_node and teleop_twist_joy: the buttons repeat, and commands come while one is held."""

    def __init__(self, world, plant):
        node = world.domain.node("joystick")
        self.joy = node.create_publisher(Joy, "joy", RELIABLE)
        self.commands = node.create_publisher(Twist, "rescue", RELIABLE)
        self.held, self.connected = False, True
        plant.every(0.05, self.send)

    def send(self):
        if self.connected:
            self.joy.publish(Joy(axes=[0.0, 1.0], buttons=[0] * 5 + [int(self.held)]))
        # Worse than the real one, which falls silent too.
        self.commands.publish(sensors.command(0, 1.0, stamped=False))


# Verifies: R28
def test_a_robot_with_a_dead_lidar_crawls_home_only_while_enabled(world, report):
    rescue = {"topic": "rescue", "enable": "joy", "button": 5, "max_speed": CRAWL}
    plant, suite = world.drive(robot.configuration() | {"override": rescue})
    button = world.domain.node("button").create_publisher(Bool, "safety/estop", RETAINED)
    stick = Joystick(world, plant)

    def speeds(seconds=0.6):
        since = time.time()
        time.sleep(seconds)
        return {round(command.speed, 6) for command in plant.commands_since(since)}

    def crawl():
        stick.held = stick.connected = True
        suite.expect("override")
        wait_for(lambda: plant.commands[-1].speed, lambda: "it does not crawl")

    plant.scanners = []
    suite.expect("stop", "scan")
    assert speeds() == {0}
    crawl()
    assert speeds() == {CRAWL}
    stick.held = False
    suite.expect("stop")
    assert speeds() == {0}

    crawl()
    stick.connected, lost = False, time.time()
    suite.expect("stop")
    assert speeds() == {0}
    lapse = max(command.sent for command in plant.commands if command.speed) - lost
    report(f"the override lapses {lapse:.2f} s after the joystick is lost")
    assert lapse <= 0.35

    crawl()
    button.publish(Bool(data=True))
    suite.expect("latched", "emergency")
    assert speeds() == {0}
    button.publish(Bool(data=False))
    assert speeds() == {0}


def record_a_run(world):
    """Drives through three stops, and returns the first state of each."""
    config = robot.configuration() | {"black_box": {"record": "all"}}
    plant, suite = world.drive(config, gap=40)
    watcher = world.start(["sleep", "infinity"])
    watcher.expect("run")
    button = world.domain.node("button").create_publisher(Bool, "safety/estop", RETAINED)
    states = []

    def recover():
        plant.wait_until_stopped()
        states.extend(watcher.states())

    scanners, plant.scanners = plant.scanners, []
    suite.expect("stop", "scan")
    recover()
    plant.scanners = scanners
    plant.wait_until_cruising()

    button.publish(Bool(data=True))
    suite.expect("latched")
    recover()
    assert world.domain.call(Trigger, "safety/reset").success
    plant.wait_until_cruising()

    plant.wall = plant.base.position + robot.FRONT + 1.0
    suite.expect("stop", "obstacle")
    time.sleep(0.5)
    recover()
    suite.close()
    return [next(same) for (kind, *_), same in itertools.groupby(states, cause) if kind]


def cause(state):
    return state.kind, state.source, state.check


# Verifies: R34
def test_a_recorded_run_replays_with_the_same_stops(new_world, report):
    # A busy machine may hold a node up, which is a stop that no recording of the inputs explains.
    for _ in range(4):
        with new_world() as world:
            firsts = record_a_run(world)
        if len(firsts) == 3:
            break
    [clip] = clips(world)
    replay = json.loads(world.run("safety", "replay", clip, "--json").stdout)
    stops = [stop for stop in replay["stops"] if stop["kind"] != "startup"]
    assert replay["complete"]
    assert [(s["kind"], s["source"], s["check"]) for s in stops] == [cause(s) for s in firsts]
    assert {"timeout", "pressed", "envelope"} <= {stop["check"] for stop in stops}
    times = [state.header.stamp.sec + state.header.stamp.nanosec / 1e9 for state in firsts]
    offsets = [live - stop["start_s"] for live, stop in zip(times, stops, strict=True)]
    report(f"live and replayed stops begin within {max(offsets) - min(offsets):.3f} s")
    assert max(offsets) - min(offsets) < 0.5


# Verifies: R34
def test_a_full_disk_stops_nothing_and_the_black_box_recovers(world):
    disk = stresses.SmallDisk(world, 64)
    plant, suite = world.drive(robot.configuration() | {"black_box": {"after": 0.5}})

    def stop_once():
        scanners, plant.scanners = plant.scanners, []
        suite.expect("stop", "scan")
        plant.wait_until_stopped()
        plant.scanners = scanners
        plant.wait_until_cruising()

    with disk.full():
        stop_once()
        assert "nothing is recorded" in suite.log.read_text()
        assert not clips(world)
    wait_for(lambda: stop_once() or clips(world), lambda: "it records no more")
    assert "ended" not in suite.log.read_text()


# Verifies: R19, R29
@pytest.mark.parametrize("step", [-5, 3600])
def test_the_clock_steps_while_the_lidar_dies(world, report, step):
    clock = stresses.SteppedClock(world)
    plant, suite = world.drive(by_arrival=True)
    clock.step(step)
    plant.clock_offset, plant.scanners, died = step, [], time.time()
    suite.explains("clock stepped by", f"{step:+}")
    time.sleep(1)
    commands = plant.commands_since(died - 0.1)
    pause = max(after.sent - before.sent for before, after in itertools.pairwise(commands))
    zero = min(command.sent for command in commands if command.speed == 0) - died
    report(f"a clock step of {step:+} s: zero after {zero:.2f} s, longest pause {pause:.3f} s")
    assert pause < robot.TIMEOUT / 2
    assert zero <= world.reaction_times()["front falls silent on scan"]


def test_systemd_is_told_only_while_every_node_lives(world):
    systemd = world.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(str(world.folder / "notify"))
    world.environment["NOTIFY_SOCKET"] = systemd.getsockname()
    suite = world.launch()

    def heard(seconds):
        systemd.settimeout(seconds)
        try:
            return systemd.recv(100).split()
        except TimeoutError:
            return None

    # With no robot there: a dead sensor is no reason for a restart.
    assert heard(30) == [b"READY=1", b"WATCHDOG=1"]
    for node in ["lidar_monitor", "decision"]:
        suite.signal(node, signal.SIGSTOP)
        wait_for(lambda: not heard(1.2), lambda: "it still reports")
        suite.signal(node, signal.SIGCONT)
        assert heard(30)


def test_real_time_settings_reach_every_thread_or_are_refused(world):
    core = min(os.sched_getaffinity(0))
    realtime = {"priority": 20, "cpus": [core], "lock_memory": True}
    config = robot.configuration() | {"realtime": realtime}
    may_lock = os.geteuid() == 0 and world.run("chrt", "--fifo", "20", "true").returncode == 0
    if not may_lock:
        suite = world.launch(config)
        wait_for(lambda: "is refused" in suite.log.read_text(), lambda: "it is not refused")
        return
    _, suite = world.drive(config)
    for node, priority in [("decision", 20), ("envelope", 19), ("camera_monitor", 18)]:
        process = Path(f"/proc/{suite.pid(node)}")
        threads = [int(task.name) for task in process.glob("task/*")]
        assert {os.sched_getparam(thread).sched_priority for thread in threads} == {priority}
        assert all(os.sched_getaffinity(thread) == {core} for thread in threads)
        assert int((process / "status").read_text().split("VmLck:")[1].split()[0]) > 0
    assert os.sched_getscheduler(suite.pid("black_box")) == os.SCHED_OTHER


def test_decision_takes_a_priority_and_locks_its_code_unasked(world):
    _, suite = world.drive()
    is_permitted = world.run("chrt", "--rr", "49", "true").returncode == 0
    raised = {name for name, pid in suite.nodes().items() if os.sched_getscheduler(pid)}
    assert raised == ({"decision"} if is_permitted else set())
    assert ("without real-time priority" in suite.log.read_text()) != is_permitted
    status = Path(f"/proc/{suite.pid('decision')}/status").read_text()
    is_locked = int(status.split("VmLck:")[1].split()[0]) > 10_000
    assert is_locked or "a slow disk can delay a stop" in suite.log.read_text()
