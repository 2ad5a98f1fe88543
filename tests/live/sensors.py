"""What the plant's sensors report in a room, with every error on the dangerous side."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, LaserScan, PointCloud2, PointField
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

import robot

BEAMS = 1440
ANGLES = -math.pi + np.arange(BEAMS) * math.tau / BEAMS
SIDE_WALLS = 3.0
REAR_WALL = 3.0

random = np.random.default_rng(1)
SCENE = random.integers(40, 200, (30, 40), dtype=np.uint8)


def stamp(seconds):
    return Time(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))


def mount():
    transform = TransformStamped(header=Header(frame_id="base_link"), child_frame_id="laser")
    transform.transform.translation.z = 0.3
    transform.transform.rotation.w = 1.0
    return TFMessage(transforms=[transform])


def scan(time, wall_ahead):
    along, across = np.cos(ANGLES), np.abs(np.sin(ANGLES))
    with np.errstate(divide="ignore"):
        ends = np.where(along > 0, wall_ahead, REAR_WALL) / np.abs(along)
        ranges = np.minimum(ends, SIDE_WALLS / across) + robot.RANGE_ERROR
    # A real scanner never repeats itself.
    ranges -= random.uniform(0, 0.001, BEAMS)
    return LaserScan(
        header=Header(stamp=stamp(time), frame_id="laser"),
        angle_min=float(ANGLES[0]),
        angle_max=float(ANGLES[-1]),
        angle_increment=math.tau / BEAMS,
        range_min=0.05,
        range_max=100.0,
        ranges=array.array("f", ranges.astype(np.float32).tobytes()),
    )


def cloud(time, points):
    axes = enumerate("xyz")
    return PointCloud2(
        header=Header(stamp=stamp(time), frame_id="laser"),
        height=1,
        width=len(points),
        fields=[PointField(name=name, offset=4 * i, datatype=7, count=1) for i, name in axes],
        point_step=12,
        data=array.array("B", points.astype("<f4").tobytes()),
    )


def odometry(time, position, speed):
    message = Odometry(header=Header(stamp=stamp(time), frame_id="odom"))
    message.child_frame_id = "base_link"
    message.pose.pose.position.x = position
    message.pose.pose.orientation.w = 1.0
    message.twist.twist.linear.x = max(speed - robot.ODOMETRY_ERROR, 0.0)
    return message


def image(time, zoom):
    pixels = SCENE.repeat(zoom, axis=0).repeat(zoom, axis=1)
    pixels += random.integers(0, 20, pixels.shape, dtype=np.uint8)
    return picture(time, pixels, "mono8", pixels.shape[1])


def picture(time, pixels, encoding, width):
    return Image(
        header=Header(stamp=stamp(time), frame_id="camera"),
        height=pixels.shape[0],
        width=width,
        step=pixels.shape[1],
        encoding=encoding,
        data=array.array("B", pixels.tobytes()),
    )


def command(time, speed, stamped):
    twist = Twist()
    twist.linear.x = float(speed)
    return TwistStamped(header=Header(stamp=stamp(time)), twist=twist) if stamped else twist
