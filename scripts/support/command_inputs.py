"""Generates configurations, scenarios, bags and pictures of any size."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from bench_images import generated
from bench_replay import run
from field_bag import START, TYPES, new

Tree = dict[str, Any]
# Seconds from one visit of a person, or from one test stop, to the next.
PERIOD = 6


def ring(corners: int, radius: float) -> list[list[float]]:
    angles = (math.tau * (corner + 0.5) / corners for corner in range(corners))
    return [[round(radius * math.cos(a), 5), round(0.7 * radius * math.sin(a), 5)] for a in angles]


def robot(corners: int = 4, lidars: int = 1, **sections: Tree) -> Tree:
    """Its lidars stand round a circle, and all see all round."""
    body = {"drive": "differential", "footprint": ring(corners, 0.55), "height": 1, "ground": 0}
    limits = {"max_speed": 1.5, "max_turn_rate": 1, "braking": 1.5, "holds_curvature": False}
    errors = {"speed_error": 0.02, "actuation_delay": 0.1, "command_timeout": 0.25}
    scanner = {"type": "scan", "rate": 10, "range_error": 0.03}
    return {
        "robot": body | limits | errors,
        "command": {"input": {"topic": "/cmd_vel_in"}, "output": {"topic": "/cmd_vel"}},
        "odometry": {"topic": "/odom", "rate": 50, "speed_error": 0.02},
        "lidars": {
            f"lidar{index}": scanner
            | {"topic": f"/scan{index}", "mount": {"xyz": [*at, 0.3], "rpy": [0, 0, 0]}}
            for index, at in enumerate(ring(lidars, 0.1))
        },
        **sections,
    }


def zones(count: int) -> Tree:
    shapes = (ring(8, 1 + 3 * index / count) for index in range(count))
    slow = {"action": "slow", "ratio": 0.9}
    return {f"zone{index}": slow | {"polygon": shape} for index, shape in enumerate(shapes)}


def profiles(count: int) -> Tree:
    return {f"job{index}": {"margin": 0.1 + index / count} for index in range(count)}


def specs(count: int) -> Tree:
    text = "speed > 2 implies eventually[0,{}ms](speed < 1)"
    return {"formulas": {f"f{index}": text.format(1000 + 20 * index) for index in range(count)}}


def drive(seconds: int, people: int = 0) -> Tree:
    """Between two rows of plants with unsteady steering. Each person stops the robot once."""
    plants = {"step": [0.3, 0], "radius": 0.1}
    rows = [{"row": plants | {"start": [1, side]}} for side in (-0.65, 0.65)]
    person = {"post": {"at": [1.2, 0], "radius": 0.2}, "relative": True}
    times = range(5, 5 + PERIOD * people, PERIOD)
    return {
        "duration": seconds,
        "driver": [{"forward": 0.6, "noise": 0.05, "follow": [[0, 0], [seconds, 0]]}],
        "world": rows + [person | {"from": time, "until": time + 2} for time in times],
    }


@dataclass
class Workshop:
    """Makes one run's inputs in a folder."""

    safety: Path
    folder: Path
    stdin: str = ""

    def file(self, name: str, content: str | Tree) -> Path:
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def run(self, *arguments: str | Path) -> None:
        run([str(self.safety), *map(str, arguments)])

    def scenario(self, story: Tree, config: Tree) -> Path:
        return self.file("drive.yaml", story | {"config": str(self.file("robot.yaml", config))})

    def simulated(self, story: Tree, config: Tree) -> Path:
        """An MCAP bag with zstd chunks, which holds its configuration."""
        self.run("sim", self.scenario(story, config), "-o", self.folder)
        return self.folder / "drive-bag"

    def fleet(self, bags: int) -> Path:
        one = self.simulated(drive(8, people=1), robot())
        for index in range(bags):
            copy = self.folder / "fleet" / f"day{index // 10}" / f"run{index}"
            copy.mkdir(parents=True)
            for file in one.iterdir():
                (copy / file.name).hardlink_to(file)
        return self.folder / "fleet"

    def pictures(self, count: int, size: tuple[int, int], suffix: str) -> Path:
        folder = self.folder / "pictures"
        folder.mkdir()
        files = [cv2.imencode(suffix, frame)[1].tobytes() for frame in generated(size)[:count]]
        for index in range(count):
            (folder / f"frame{index}{suffix}").write_bytes(files[index % len(files)])
        return folder

    def recorded(self, seconds: int, others: int = 0, cameras: int = 0) -> Path:
        """A sqlite3 bag whose messages are compressed one by one."""
        writer = Writer(self.folder / "bag", version=9, storage_plugin=StoragePlugin.SQLITE3)
        writer.set_compression(CompressionMode.MESSAGE, CompressionFormat.ZSTD)
        connections = {}
        with writer as bag:
            for topic, time, message in messages(seconds, others, cameras):
                name = message.__msgtype__
                if topic not in connections:
                    connections[topic] = bag.add_connection(topic, name, typestore=TYPES)
                bag.write(connections[topic], time, TYPES.serialize_cdr(message, name))
        return self.folder / "bag"


def messages(seconds: int, others: int, cameras: int) -> Iterator[tuple[str, int, Any]]:
    """Test stops at 20 Hz, other topics at 1 Hz, and cameras of colour JPEG in 720p at 10 Hz."""
    frames = generated((1280, 720)) if cameras else []
    jpegs = [cv2.imencode(".jpg", np.dstack([f, f // 2 + 60, f]))[1].ravel() for f in frames]
    level, place = new("geometry_msgs/Quaternion", 0, 0, 0, 1), 0.0

    def twist(speed: float) -> Any:  # noqa: ANN401
        vectors = (new("geometry_msgs/Vector3", x, 0, 0) for x in (speed, 0))
        return new("geometry_msgs/Twist", *vectors)

    for tick in range(20 * seconds):
        time, phase = START + tick * 50_000_000, tick / 20 % PERIOD
        header = new(
            "std_msgs/Header", new("builtin_interfaces/Time", *divmod(time, 10**9)), "odom"
        )
        speed = max(min(2 * phase, 1, 4.2 - phase), 0)
        place += speed / 20
        pose = new("geometry_msgs/Pose", new("geometry_msgs/Point", place, 0, 0), level)
        pose = new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        moving = new("geometry_msgs/TwistWithCovariance", twist(speed), np.zeros(36))
        yield "/odom", time, new("nav_msgs/Odometry", header, "base_link", pose, moving)
        yield "/cmd_vel", time, twist(float(phase < 3))
        for index in range(tick % 20, others, 20):
            yield f"/motor{index}/current", time, new("std_msgs/Float64", speed)
        for index in range(0 if tick % 2 else cameras):
            jpeg = jpegs[(tick // 2 + index) % len(jpegs)]
            picture = new("sensor_msgs/CompressedImage", header, "jpeg", jpeg)
            yield f"/camera{index}/image_raw/compressed", time, picture
