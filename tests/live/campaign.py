"""Every fault under every stress, at a random moment on the way to a wall. Run by scripts/campaign.

One launch serves all the trials of a stress, so each also meets what the earlier ones left behind.
"""

import collections
import contextlib
import os
import random
import signal
import statistics
import time

import pytest
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

import robot
import stresses
from ros import RETAINED, wait_for
from suite import NODES

ROUNDS = 2
SPEED = 1.0
# From well into its braking to before that begins.
GAPS = (1.0, 2.2)
SIGNALS = {"kill": signal.SIGKILL, "freeze": signal.SIGSTOP, "restart": signal.SIGTERM}
STRESSES = ["none", "starve", "flood", "clock", "disk"]
# The default gives `decision` a priority, and 0 leaves it without.
CASES = [*[(stress, None) for stress in STRESSES], ("starve", 0)]
FAULTS = [
    *[(action, node) for node in [*NODES, "black_box"] for action in SIGNALS],
    ("silence", "lidar"),
    ("flood", "sensors"),
    ("press", "estop"),
]


class Campaign(contextlib.ExitStack):
    def __init__(self, new_world, stress, priority):
        super().__init__()
        self.config = robot.configuration() | {"black_box": {"record": "all"}}
        self.config["realtime"] = {"priority": priority}
        self.new_world, self.stress, self.random = new_world, stress, random.Random(stress)
        self.least_gap = float("inf")
        self.worst = collections.defaultdict(float)
        self.latches = 0
        self.speeds = []
        self.late = []

    def launch(self):
        self.world = world = self.enter_context(self.new_world())
        self.clock = stresses.SteppedClock(world) if self.stress == "clock" else None
        self.disk = stresses.SmallDisk(world, 64) if self.stress == "disk" else None
        self.plant = world.plant(speed=SPEED, by_arrival=bool(self.clock))
        self.suite = world.launch(self.config)
        self.limits = world.reaction_times()
        self.button = world.domain.node("button").create_publisher(Bool, "safety/estop", RETAINED)
        self.plant.wait_until_cruising()

    def stressed(self):
        match self.stress:
            case "starve":
                return stresses.starve()
            case "flood":
                return stresses.flood(self.world, SPEED, "commands")
            case "disk":
                return self.disk.full()
        return contextlib.nullcontext()

    def trial(self, action, target):
        plant = self.plant
        plant.wait_until_cruising()
        with self.stressed():
            self.approach()
            if self.clock:
                step = self.random.choice([-5, 3600])
                self.clock.step(step)
                plant.clock_offset += step
            # Finding a process takes time, which is not the suite's.
            pid = self.suite.pid(target) if action in SIGNALS else None
            began = time.time()
            with self.fault(action, target, pid) as event:
                wait_for(lambda: plant.base.speed == 0, lambda: "it does not stop")
                if event:
                    self.check_time(event, began)
                if target == "estop":
                    self.restart_while_latched()
                self.least_gap = min(self.least_gap, plant.gap)
                assert plant.gap >= robot.MARGIN
                self.move_wall(60)

    def move_wall(self, gap):
        self.plant.wall = self.plant.base.position + robot.FRONT + gap

    def approach(self):
        gap = self.random.uniform(*GAPS)
        self.move_wall(3)
        # The stress alone may stop it earlier.
        late = time.time() + 5
        wait_for(lambda: self.plant.gap <= gap or time.time() > late, str)
        self.speeds.append(self.plant.base.speed)

    @contextlib.contextmanager
    def fault(self, action, target, pid):
        """Gives the words under which `safety check` prints its reaction time."""
        if target == "lidar":
            scanners, self.plant.scanners = self.plant.scanners, []
            yield "front falls silent"
            self.plant.scanners = scanners
        elif target == "sensors":
            with stresses.flood(self.world, SPEED, target):
                yield None
        elif target == "estop":
            self.button.publish(Bool(data=True))
            yield "is pressed"
            wait_for(lambda: self.world.domain.call(Trigger, "safety/reset").success, lambda: "no")
        else:
            os.kill(pid, SIGNALS[action])
            events = {"black_box": None, "decision": "decision dies", "envelope": "envelope dies"}
            yield events.get(target, "a monitor dies")
            if action == "freeze":
                os.kill(pid, signal.SIGCONT)

    def check_time(self, event, began):
        """A zero must come, or the base's timeout end the last command, within the printed time."""
        # A robot that stood already has not waited for either.
        wait_for(lambda: self.plant.base.time > began + 2 * robot.TIMEOUT, lambda: "no time passes")
        commands = self.plant.commands_since(began - robot.TIMEOUT)
        ends = [command.sent for command in commands if command.sent >= began and not command.speed]
        following = [command.sent for command in commands[1:]] + [float("inf")]
        for command, then in zip(commands, following, strict=True):
            if then - command.sent > robot.TIMEOUT:
                ends.append(command.sent + robot.TIMEOUT)
        [limit] = [seconds for words, seconds in self.limits.items() if event in words]
        self.worst[event] = max(self.worst[event], min(ends) - began)
        if min(ends) - began > limit:
            self.late.append(f"{time.strftime('%X')} {event}: {min(ends) - began:.3f} s")

    def restart_while_latched(self):
        """The button is released first, so that only the file can remember it."""
        self.suite.expect("latched")
        self.button.publish(Bool(data=False))
        since = time.time()
        for node in ["decision", self.random.choice(NODES), "decision"]:
            old = self.suite.pid(node)
            self.suite.signal(node, self.random.choice([signal.SIGKILL, signal.SIGTERM]))
            wait_for(lambda node=node, old=old: self.suite.pid(node) != old, lambda: "no restart")
            self.suite.expect("latched")
            self.latches += 1
        assert not any(command.speed for command in self.plant.commands_since(since))


@pytest.mark.parametrize(("stress", "priority"), CASES)
def test_never_inside_the_margin_and_every_stop_in_time(new_world, report, stress, priority):
    faults = FAULTS * ROUNDS
    with Campaign(new_world, stress, priority) as campaign:
        campaign.launch()
        campaign.random.shuffle(faults)
        for action, target in faults:
            print(time.strftime("%X"), action, target)
            campaign.trial(action, target)
    times = ", ".join(f"{event} {value:.3g}" for event, value in sorted(campaign.worst.items()))
    report(
        f"{stress}, priority {priority}: {len(campaign.late)} late in "
        f"{len(faults)} trials at {statistics.mean(campaign.speeds):.2f} m/s, "
        f"{campaign.least_gap - robot.MARGIN:+.3f} m from the margin, "
        f"latched through {campaign.latches} restarts; {times}"
    )
    # The printed times need `decision` to run at once. Without that, only the margin is promised.
    assert priority == 0 or not campaign.late
