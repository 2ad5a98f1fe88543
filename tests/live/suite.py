"""The launched suite, as a user sees it: processes, a log and a state topic."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

from rclpy.serialization import deserialize_message
from safety_msgs.msg import SuiteState

from ros import RELIABLE, take, wait_for

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
NODES = ["camera_monitor", "lidar_monitor", "odometry_monitor", "envelope", "decision"]


class Suite:
    def __init__(self, observer, command, environment, log):
        self.log = log
        self.subscription = observer.create_subscription(
            SuiteState, "safety/state", print, RELIABLE
        )
        with log.open("a") as output:
            self.launch = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, start_new_session=True
            )

    def nodes(self):
        """The process ids of the launch's children that run lib/safety/NODE."""
        found = {}
        for children in Path(f"/proc/{self.launch.pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    program = Path(Path(f"/proc/{child}/cmdline").read_text().split("\0")[0])
                    if program.parent.match("lib/safety"):
                        found[program.name] = int(child)
        return found

    def pid(self, node):
        return wait_for(lambda: self.nodes().get(node), lambda: f"{node} is not running")

    def signal(self, node, number):
        os.kill(self.pid(node), number)

    def states(self):
        """Those published since the last look."""
        messages = take(self.subscription, raw=True)
        return [deserialize_message(data, SuiteState) for _, data in messages]

    def forget_states(self):
        for _ in take(self.subscription, raw=True):
            pass

    def expect(self, mode, *words):
        """Waits for a new state in this mode, with these words in its cause."""
        self.forget_states()
        seen = ["no state"]

        def arrived():
            for state in self.states():
                seen.append(f"{state.mode}: {state.cause}")
                if state.mode == mode and all(word in state.cause for word in words):
                    return state
            return None

        return wait_for(arrived, lambda: f"expected {mode} {words}, and last saw {seen[-1]}")

    def explains(self, *words):
        """Waits for one check to have all these words in its detail."""

        def arrived():
            checks = (check for state in self.states() for check in state.checks)
            return any(all(word in check.detail for word in words) for check in checks)

        self.forget_states()
        wait_for(arrived, lambda: f"no check says {words}")

    def close(self):
        if self.launch.returncode is not None:
            return self.launch.returncode
        self.launch.send_signal(signal.SIGINT)
        try:
            return self.launch.wait(15)
        finally:
            # The launch leads a process group of its own, which holds nothing but its nodes.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.launch.pid, signal.SIGKILL)
