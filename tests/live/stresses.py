"""What a robot's computer does to the suite besides killing it. Each lasts for a `with` block."""

import contextlib
import glob
import os
import subprocess
import sys

import pytest

FLOOD = """
import itertools, sys
import rclpy
from geometry_msgs.msg import TransformStamped, Twist
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image, LaserScan
from tf2_msgs.msg import TFMessage
rclpy.init()
node = rclpy.create_node("flood")
command, frame = Twist(), TransformStamped(child_frame_id="arm")
command.linear.x = float(sys.argv[1])
messages = {"cmd_vel_in": command, "/tf": TFMessage(transforms=[frame] * 10)}
if sys.argv[2] == "sensors":
    messages |= {"scan": LaserScan(ranges=[1.0] * 1000), "image": Image(data=bytes(20000))}
sends = [(node.create_publisher(type(m), t, 10), serialize_message(m)) for t, m in messages.items()]
print("ready", flush=True)
for publisher, data in itertools.cycle(sends):
    publisher.publish(data)
"""


@contextlib.contextmanager
def running(command, **options):
    """In a session of its own, since the kernel shares the processor out between those first."""
    options |= {"stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def starve():
    """Four busy processes for each core, scheduled as the suite's own are."""
    with contextlib.ExitStack() as stack:
        for _ in range(4 * os.cpu_count()):
            stack.enter_context(running(["sh", "-c", "while :; do :; done"]))
        yield


@contextlib.contextmanager
def flood(world, speed, what):
    """Commands and transforms as fast as one process can send them, or stale sensor data too."""
    command = [sys.executable, "-c", FLOOD, str(speed), what]
    with running(command, env=world.environment) as process:
        assert process.stdout.readline() == b"ready\n"
        yield


class SteppedClock:
    """The system clock as the world's processes see it, through libfaketime."""

    def __init__(self, world):
        self.file = world.folder / "faketime"
        self.offset = 0
        self.step(0)
        [library] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        world.environment |= {
            "LD_PRELOAD": library,
            "FAKETIME_TIMESTAMP_FILE": str(self.file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }

    def step(self, seconds):
        self.offset += seconds
        draft = self.file.with_suffix(".new")
        draft.write_text(f"{self.offset:+}\n")
        draft.replace(self.file)


class SmallDisk:
    """A file system in memory as the world's ROS_HOME. Only the tests' own namespace sees it."""

    def __init__(self, world, megabytes):
        self.folder = world.folder / "ros"
        self.folder.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", self.folder]
        if os.environ["SAFETY_ISOLATED"] != "namespace" or subprocess.run(mount).returncode:
            pytest.skip("no scratch disk can be mounted here")
        world.callback(subprocess.run, ["umount", "--lazy", self.folder])

    @contextlib.contextmanager
    def full(self):
        filler = self.folder / "filler"
        with pytest.raises(OSError, match="No space"), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 16))
        try:
            yield
        finally:
            filler.unlink()
