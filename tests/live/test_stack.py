"""The suite among nodes that behave as Nav2, twist_mux, ros2_control and Livox's driver do."""

import math
import time

import pytest
import yaml
from geometry_msgs.msg import Twist, TwistStamped
from livox_ros_driver2.msg import CustomMsg, CustomPoint
from nav2_msgs.msg import SpeedLimit
from rclpy.qos import qos_profile_system_default

import robot
import sensors
from ros import RELIABLE, take, wait_for
from suite import SCRIPTS


def example(name, **types):
    """The test robot, with a shipped example's command topics."""
    shipped = yaml.safe_load((SCRIPTS.parent / f"config/examples/{name}.yaml").read_text())
    config = robot.configuration() | {"command": shipped["command"]}
    for side, stamped in types.items():
        config["command"][side]["stamped"] = stamped
    return config


def rewire(plant, config):
    """Gives the plant a controller's subscription, and takes its own planner away."""
    output = config["command"]["output"]
    kind = TwistStamped if output["stamped"] else Twist
    subscribe = plant.node.create_subscription
    plant.wheels = subscribe(kind, output["topic"], print, qos_profile_system_default)
    plant.planner = None


class Sender:
    """Publishes a speed at 20 Hz while it has one."""

    def __init__(self, world, plant, name, topic, stamped=False):
        kind = TwistStamped if stamped else Twist
        self.publisher = world.domain.node(name).create_publisher(kind, topic, 1)
        self.speed, self.stamped = None, stamped
        plant.every(0.05, self.send)

    def send(self):
        if (speed := self.speed) is not None:
            self.publisher.publish(sensors.command(time.time(), speed, self.stamped))


@pytest.mark.parametrize(
    ("last", "other", "stamped"),
    [
        ("velocity_smoother", "behavior_server", False),
        ("collision_monitor", "docking_server", True),
    ],
    ids=["humble", "jazzy"],
)
def test_both_of_nav2s_publishers_reach_the_controller_unremapped(world, last, other, stamped):
    config = example("differential", output=stamped)
    plant = world.plant(gap=3.0)
    rewire(plant, config)
    planner, backup = (Sender(world, plant, name, "/cmd_vel") for name in (last, other))
    limits = plant.node.create_subscription(SpeedLimit, "safety/speed_limit", print, RELIABLE)
    suite = world.launch(config)
    planner.speed = 0.5
    plant.wait_until_cruising()
    suite.expect("stop", "obstacle")
    told = [message.speed_limit for _, message in take(limits) if not message.percentage]
    assert 0.1 <= min(filter(None, told)) < max(told) < 0.5

    planner.speed, backup.speed = None, -0.2
    wait_for(lambda: plant.commands[-1].speed == -0.2, lambda: "it cannot back away")
    backup.speed = None
    suite.expect("idle")
    wait_for(lambda: [m for _, m in take(limits) if not m.speed_limit], lambda: "still limited")
    # diff_drive_controller times a command out by its stamp.
    assert plant.oldest_stamp < robot.TIMEOUT / 2


@pytest.mark.parametrize("stamped", [False, True], ids=["twist_mux_4_3", "later"])
def test_twist_mux_feeds_a_steering_controller_and_its_silence_is_idle(world, stamped):
    config = example("ackermann", input=stamped)
    plant = world.plant()
    rewire(plant, config)
    mux = Sender(world, plant, "twist_mux", "/cmd_vel_out", stamped)
    suite = world.launch(config)
    suite.expect("idle")
    mux.speed = 0.5
    plant.wait_until_cruising()
    # A lock makes it forward nothing, not a zero.
    mux.speed = None
    suite.expect("idle")
    plant.wait_until_stopped()


def test_livox_points_are_a_lidar(world):
    config = robot.configuration()
    config["lidars"]["front"] |= {"topic": "livox/lidar", "type": "livox"}
    plant = world.plant(scan_qos=[], speed=0.2)
    publisher = plant.node.create_publisher(CustomMsg, "livox/lidar", RELIABLE)
    points = [
        CustomPoint(offset_time=1000 * index, x=0.65, y=math.sin(index) / 5, z=index / 1000, tag=16)
        for index in range(301)
    ]

    def send():
        header = sensors.Header(stamp=sensors.stamp(time.time()), frame_id="laser")
        publisher.publish(CustomMsg(header=header, point_num=len(points), points=points))

    plant.every(0.1, send)
    world.launch(config).explains("obstacle at (0.6")
