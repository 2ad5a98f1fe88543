"""Writes the replay benchmark's bag with rosbags: a drive with VGA stereo and a 16-beam lidar at
10 Hz, and odometry at 20 Hz."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from opencv_rules import Frame

EYES = ["/stereo/left/image_raw", "/stereo/right/image_raw"]
SPEED = 1.0
HEIGHT = 0.7
CONFIG = f"""
robot:
  drive: differential
  footprint: [[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]
  height: 1.0
  ground: 0.0
  max_speed: 2.0
  max_turn_rate: 1.5
  braking: 1.0
  holds_curvature: false
  speed_error: 0.02
  actuation_delay: 0.1
  command_timeout: 0.5
command: {{input: {{topic: /cmd_vel_in}}, output: {{topic: /cmd_vel}}}}
odometry: {{topic: /odom, rate: 20, speed_error: 0.02}}
lidars:
  top: {{topic: /points, type: cloud, rate: 10, range_error: 0.03}}
cameras:
  stereo: {{left: {EYES[0]}, right: {EYES[1]}, rate: 10}}
"""
START = 1_700_000_000 * 10**9
TYPES = get_typestore(Stores.ROS2_JAZZY)
# The layout of Velodyne's driver, 22 bytes a point.
FIELDS = [(name, "<f4") for name in ("x", "y", "z", "intensity")]
POINT = np.dtype([*FIELDS, ("ring", "<u2"), ("time", "<f4")])
COLUMNS = 1800


def new(name: str, *fields: Any) -> Any:  # noqa: ANN401
    return TYPES.types[name.replace("/", "/msg/")](*fields)


def sweep(rng: np.random.Generator, hedges: float) -> NDArray[np.uint8]:
    """Ground, a hedge so many metres to each side, and trees 30 m away above those."""
    column, ring = np.divmod(np.arange(COLUMNS * 16), 16)
    bearing, elevation = 2 * np.pi * (column + 0.5) / COLUMNS, np.radians(2.0 * ring - 15)
    x, y = np.cos(elevation) * np.cos(bearing), np.cos(elevation) * np.sin(bearing)
    z = np.sin(elevation)
    to_hedge = (hedges + rng.exponential(0.1, len(z))) / abs(y)
    to_hedge[HEIGHT + z * to_hedge > 1.0] = np.inf
    to_ground = np.where(z < 0, HEIGHT / -z, np.inf)
    distance = np.minimum(np.minimum(to_hedge, to_ground), 30) + rng.normal(0, 0.01, len(z))
    points = np.zeros(len(z), POINT)
    points["x"], points["y"], points["z"] = x * distance, y * distance, z * distance
    points["intensity"], points["ring"] = rng.integers(0, 100, len(z)), ring
    points["time"] = 0.1 * (column / COLUMNS - 1)
    return points.view(np.uint8)


def messages(seconds: int, hedges: float, pictures: list[Frame]) -> Iterator[tuple[str, int, Any]]:
    rng = np.random.default_rng(0)
    sweeps = [sweep(rng, hedges) for _ in range(23)]
    kinds = {"u": 4, "f": 7}
    fields = [
        new("sensor_msgs/PointField", name, offset, kinds[kind.kind], 1)
        for name, (kind, offset, *_) in (POINT.fields or {}).items()
    ]
    level, still = (
        new("geometry_msgs/Quaternion", 0, 0, 0, 1),
        new("geometry_msgs/Vector3", 0, 0, 0),
    )
    twist = new("geometry_msgs/Twist", new("geometry_msgs/Vector3", SPEED, 0, 0), still)
    for tick in range(20 * seconds + 1):
        time = START + tick * 50_000_000
        stamp = new("builtin_interfaces/Time", *divmod(time, 10**9))
        frames = ("base_link", "odom", "lidar", "eyes")
        base, odom, lidar, eyes = (new("std_msgs/Header", stamp, frame) for frame in frames)
        if tick == 0:
            up = new("geometry_msgs/Transform", new("geometry_msgs/Vector3", 0, 0, HEIGHT), level)
            mount = new("geometry_msgs/TransformStamped", base, "lidar", up)
            yield "/tf_static", time, new("tf2_msgs/TFMessage", [mount])
        pose = new("geometry_msgs/Pose", new("geometry_msgs/Point", SPEED * tick / 20, 0, 0), level)
        pose = new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        speed = new("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
        yield "/odom", time, new("nav_msgs/Odometry", odom, "base_link", pose, speed)
        yield "/cmd_vel_in", time, twist
        if tick % 2:
            continue
        data = sweeps[tick // 2 % len(sweeps)]
        layout = (1, COLUMNS * 16, fields, False, POINT.itemsize, len(data), data, True)
        yield "/points", time, new("sensor_msgs/PointCloud2", lidar, *layout)
        for shift, topic in enumerate(EYES):
            pixels = np.roll(pictures[tick // 2 % len(pictures)], -8 * shift, axis=1).ravel()
            yield topic, time, new("sensor_msgs/Image", eyes, 480, 640, "mono8", 0, 640, pixels)


def write(folder: Path, storage: str, seconds: int, hedges: float, pictures: list[Frame]) -> None:
    """Uncompressed, as rosbag2 records by default."""
    connections = {}
    with Writer(folder, version=9, storage_plugin=StoragePlugin[storage.upper()]) as bag:
        for topic, time, message in messages(seconds, hedges, pictures):
            name = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, name, typestore=TYPES)
            bag.write(connections[topic], time, TYPES.serialize_cdr(message, name))
