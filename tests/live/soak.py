"""A long drive down a lane with large, fast sensors. Run by scripts/soak."""

import collections
import itertools
import math
import os
import struct
import time
from pathlib import Path

import numpy as np
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image, PointCloud2

import robot
import sensors
from plant import Plant
from ros import BEST_EFFORT, RELIABLE

MINUTES = float(os.environ.get("SOAK_MINUTES", 30))
ENCODING = os.environ.get("SOAK_ENCODING", "mono8")
MOST_OF_A_CORE = 0.3
MOST_GROWTH_MB = 1.0
# The black box's memory has filled by then.
WARM_UP = 30
LIDAR_HEIGHT = 0.8
HEDGES = 2.0


def sweeps(count):
    """Of a lidar with 32 beams and 1,024 columns, between hedges of 1.5 m."""
    up, round_ = np.meshgrid(
        np.radians(np.linspace(-35, 10, 32)), np.arange(1024) * math.tau / 1024
    )
    rays = np.stack([np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up)], -1)
    rays = rays.reshape(-1, 3)
    with np.errstate(divide="ignore", invalid="ignore"):
        ground = np.where(rays[:, 2] < 0, -LIDAR_HEIGHT / rays[:, 2], np.inf)
        hedge = HEDGES / np.abs(rays[:, 1])
        ranges = np.minimum(
            ground, np.where(LIDAR_HEIGHT + hedge * rays[:, 2] < 1.5, hedge, np.inf)
        )
    ranges[ranges > 50] = np.nan
    for _ in range(count):
        yield sensors.cloud(0, rays * sensors.random.normal(ranges, 0.008)[:, None])


def pairs(count):
    """Of a rectified rig that pans over a mosaic with detail at several scales."""
    scene = np.zeros((720, 1600))
    for size in [80, 20, 5]:
        tiles = sensors.random.uniform(10, 70, (720 // size, 1600 // size))
        scene += tiles.repeat(size, axis=0).repeat(size, axis=1)

    def view(left):
        grey = scene[:, left : left + 1280] + sensors.random.normal(0, 2, (720, 1280))
        channels = {"mono8": 1, "rgb8": 3}[ENCODING]
        return sensors.picture(0, grey.astype(np.uint8).repeat(channels, axis=1), ENCODING, 1280)

    return [(view(3 * frame), view(3 * frame + 12)) for frame in range(count)]


class Rover(Plant):
    """Its large messages are made beforehand, and only their stamps are written anew."""

    def __init__(self, node):
        self.clouds = itertools.cycle([serialize_message(cloud) for cloud in sweeps(23)])
        self.pairs = itertools.cycle([list(map(serialize_message, pair)) for pair in pairs(47)])
        self.lidar = node.create_publisher(PointCloud2, "points", BEST_EFFORT)
        self.eyes = [node.create_publisher(Image, eye, RELIABLE) for eye in ["left", "right"]]
        super().__init__(node, speed=1.0, rates={"odometry": 50, "camera": 30})

    def send(self, publisher, data):
        stamp = sensors.stamp(self.ros_time)
        publisher.publish(data[:4] + struct.pack("<iI", stamp.sec, stamp.nanosec) + data[12:])

    def scan(self):
        self.send(self.lidar, next(self.clouds))

    def film(self):
        for eye, data in zip(self.eyes, next(self.pairs), strict=True):
            self.send(eye, data)


def configuration():
    config = robot.configuration()
    config["odometry"]["rate"] = 50
    config["envelope"]["blind_speed"] = 0.3
    mount = {"xyz": [0, 0, LIDAR_HEIGHT], "rpy": [0, 0, 0]}
    config["lidars"]["front"] |= {"topic": "points", "type": "cloud", "mount": mount}
    config["cameras"] = {"stereo": {"left": "left", "right": "right", "rate": 30}}
    return config


def usage(pid):
    """Seconds of processor time, the kernel's share included, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def test_no_false_stop_flat_memory_and_little_load(world, report):
    rover = Rover(world.domain.node("rover"))
    world.callback(rover.close)
    suite = world.launch(configuration())
    rover.wait_until_cruising()
    time.sleep(WARM_UP)
    suite.forget_states()

    nodes, modes, stops = suite.nodes(), collections.Counter(), []
    samples = {name: [] for name in nodes}
    began, start = time.monotonic(), rover.base.position
    while (elapsed := time.monotonic() - began) < 60 * MINUTES:
        rover.wanted = 0.9 + 0.4 * math.sin(elapsed / 20)
        for name, pid in nodes.items():
            samples[name].append(usage(pid))
        time.sleep(1)
        for state in suite.states():
            modes[state.mode] += 1
            if state.mode not in ("run", "slow"):
                stops.append(f"{elapsed:.0f} s: {state.cause}")

    loads, growth = {}, {}
    for name, series in samples.items():
        seconds, memory = np.transpose(series)
        first, _, last = map(np.median, np.array_split(memory, 3))
        loads[name], growth[name] = (seconds[-1] - seconds[0]) / elapsed, last - first
        report(f"{name:17} {loads[name]:6.1%} of a core, {first:6.1f} MB and then {last:6.1f}")
    report(f"all               {sum(loads.values()):6.1%}")
    report(f"{rover.base.position - start:.0f} m in {elapsed:.0f} s; states: {dict(modes)}")
    assert modes["run"] > 0.99 * modes.total() and not stops, stops[:5]
    assert all(command.speed for command in rover.commands_since(time.time() - elapsed))
    assert max(growth.values()) < MOST_GROWTH_MB
    assert sum(loads.values()) < MOST_OF_A_CORE
