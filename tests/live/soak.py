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
from ros import BEST_EFFORT

MINUTES = float(os.environ.get("SOAK_MINUTES", 30))
Load = collections.namedtuple("Load", "width height encoding fps beams columns odometry most_cores")
LOAD = {
    "small": Load(640, 480, "mono8", 10, 16, 512, 20, 0.3),
    "usual": Load(1280, 720, "mono8", 30, 32, 1024, 50, 0.3),
    "large": Load(1920, 1080, "rgb8", 30, 128, 2048, 100, 1.5),
}[os.environ.get("SOAK_LOAD", "usual")]
MOST_GROWTH_MB = 1.0
# The black box's memory has filled by then.
WARM_UP = 30
LIDAR_HEIGHT = 0.8
HEDGES = 2.0


def sweeps(count):
    """Of a spinning lidar between hedges of 1.5 m."""
    beams = np.radians(np.linspace(-35, 10, LOAD.beams))
    up, round_ = np.meshgrid(beams, np.linspace(0, math.tau, LOAD.columns, endpoint=False))
    rays = np.stack([np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up)], -1)
    rays = rays.reshape(-1, 3)
    with np.errstate(divide="ignore", invalid="ignore"):
        ground = np.where(rays[:, 2] < 0, -LIDAR_HEIGHT / rays[:, 2], np.inf)
        hedge = HEDGES / np.abs(rays[:, 1])
        hedge[LIDAR_HEIGHT + hedge * rays[:, 2] >= 1.5] = np.inf
    ranges = np.minimum(ground, hedge)
    ranges[ranges > 50] = np.nan
    for _ in range(count):
        yield sensors.cloud(0, rays * sensors.random.normal(ranges, 0.008)[:, None])


def pairs(count):
    """Of a rectified rig that pans over a mosaic with detail at several scales."""
    scene = np.zeros((1120, 2240))
    for size in [80, 20, 5]:
        tiles = sensors.random.uniform(10, 70, np.array(scene.shape) // size)
        scene += tiles.repeat(size, axis=0).repeat(size, axis=1)

    def view(left):
        grey = sensors.random.normal(scene[: LOAD.height, left : left + LOAD.width], 2)
        pixels = grey.astype(np.uint8).repeat({"mono8": 1, "rgb8": 3}[LOAD.encoding], axis=1)
        return sensors.picture(0, pixels, LOAD.encoding, LOAD.width)

    return [(view(3 * frame), view(3 * frame + 12)) for frame in range(count)]


class Rover(Plant):
    """Its large messages are made beforehand, and only their stamps are written anew."""

    def __init__(self, node):
        self.clouds = itertools.cycle([serialize_message(cloud) for cloud in sweeps(23)])
        self.pairs = itertools.cycle([list(map(serialize_message, pair)) for pair in pairs(47)])
        self.lidar = node.create_publisher(PointCloud2, "points", BEST_EFFORT)
        # Reliably, and as deep as image_transport's default.
        self.eyes = [node.create_publisher(Image, eye, 10) for eye in ["left", "right"]]
        super().__init__(node, speed=1.0, rates={"odometry": LOAD.odometry, "camera": LOAD.fps})

    def send(self, publisher, data):
        stamp = sensors.stamp(self.ros_time)
        time_ = struct.pack("<iI", stamp.sec, stamp.nanosec)
        publisher.publish(b"".join([data[:4], time_, memoryview(data)[12:]]))

    def scan(self):
        self.send(self.lidar, next(self.clouds))

    def film(self):
        for eye, data in zip(self.eyes, next(self.pairs), strict=True):
            self.send(eye, data)


def configuration():
    config = robot.configuration()
    config["odometry"]["rate"] = LOAD.odometry
    config["envelope"]["blind_speed"] = 0.3
    mount = {"xyz": [0, 0, LIDAR_HEIGHT], "rpy": [0, 0, 0]}
    config["lidars"]["front"] |= {"topic": "points", "type": "cloud", "mount": mount}
    config["cameras"] = {"stereo": {"left": "left", "right": "right", "rate": LOAD.fps}}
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
    assert sum(loads.values()) < LOAD.most_cores
