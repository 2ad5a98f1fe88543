"""`ros2 run safety doctor` and `init`, and the .deb."""

import json
import math
import os
import time
from pathlib import Path

import numpy as np
import pytest
import rclpy
import yaml
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Bool

import robot
import sensors
from ros import BEST_EFFORT, RELIABLE, RETAINED, take, wait_for
from suite import SCRIPTS


def doctor(world, *arguments):
    """The faults, each as one line."""
    result = world.run(world.program("doctor"), "--json", "--seconds", "1.5", *arguments)
    assert result.returncode in (0, 1), result.stderr
    faults = [finding for finding in json.loads(result.stdout)["findings"] if finding["fault"]]
    assert result.returncode == bool(faults)
    return [f"{f['subject']}: {f['cause']} => {f['remedy']}" for f in faults]


def setting(path, value):
    def mistake(_world, _plant, config):
        *sections, key = path.split(".")
        for section in sections:
            config = config[section]
        config[key] = value

    return mistake


def stamps(offset, simulator=False):
    def mistake(_world, plant, _config):
        plant.clock_offset, plant.clock_runs = offset(), simulator

    return mistake


def second_publisher(world, _plant, _config):
    world.domain.node("behavior_server").create_publisher(Twist, "cmd_vel", RELIABLE)


def volatile_button(world, _plant, _config):
    world.domain.node("button").create_publisher(Bool, "safety/estop", RELIABLE)


def locked_mux(world, _plant, _config):
    mux = world.domain.node("twist_mux")
    mux.create_publisher(Twist, "cmd_vel_in", RELIABLE)
    mux.create_subscription(Bool, "safety/stop", print, RELIABLE)


def controller(**parameters):
    def mistake(world, plant, _config):
        node = rclpy.create_node("diff_drive_controller", context=world.domain.context)
        world.domain.nodes.append(node)
        for name, value in parameters.items():
            node.declare_parameter(name.replace("__", "."), value)
        node.create_subscription(Twist, "cmd_vel", lambda _: None, RELIABLE)
        executor = SingleThreadedExecutor(context=world.domain.context)
        executor.add_node(node)
        plant.every(0.01, lambda: executor.spin_once(0))

    return mistake


def depth_cloud(_world, plant, config):
    config["lidars"]["front"] |= {"topic": "depth", "type": "cloud"}
    publisher = plant.node.create_publisher(PointCloud2, "depth", RELIABLE)
    points = np.random.default_rng(1).uniform([-2, -1, 2], [2, 0.3, 5], (500, 3))
    plant.every(0.1, lambda: publisher.publish(sensors.cloud(time.time(), points)))


def large_images(_world, plant, config):
    config["cameras"]["eye"]["left"] = "large"
    publisher = plant.node.create_publisher(Image, "large", BEST_EFFORT)
    # What arrives of ten a second under stock settings, without leaving that to chance.
    plant.every(0.35, lambda: publisher.publish(sensors.image(time.time(), zoom=10)))


def stuck_stamp(_world, plant, config):
    config["cameras"]["eye"]["left"] = "stuck"
    publisher, stamp = plant.node.create_publisher(Image, "stuck", RELIABLE), time.time()
    plant.every(0.1, lambda: publisher.publish(sensors.image(stamp, zoom=4)))


HUMBLE = {"linear__x__has_acceleration_limits": True, "linear__x__max_acceleration": 2.0}
JAZZY = {"linear__x__max_acceleration": 2.0, "linear__x__max_acceleration_reverse": math.nan}
# Each with words of its cause, and of its remedy.
MISTAKES = {
    "topic": (setting("lidars.front.topic", "scans"), "/scans has no publisher", "give /scan as"),
    "type": (setting("lidars.front.type", "cloud"), "as sensor_msgs/msg/LaserScan", "type: scan"),
    "rate": (setting("odometry.rate", 50), "configuration says 50 Hz", "`odometry.rate: "),
    "frame": (setting("robot.frame", "base"), 'joins its frame "laser"', "robot_state_publisher"),
    "input": (setting("command.input.topic", "in"), "/in has no publisher", "on /cmd_vel_in"),
    "output": (setting("command.output.topic", "out"), "no base subscribes", "/cmd_vel waits"),
    "stamped": (setting("command.output.stamped", True), "/plant takes", "stamped: false"),
    "estop": (setting("estop", {"rate": 10}), "nothing comes on /safety/estop", "start its sender"),
    "button": (volatile_button, "/button sends on /safety/estop", "transient local"),
    "late": (stamps(lambda: -1), "s old", "raise `lidars.front.timeout`"),
    "bypass": (second_publisher, "/behavior_server also publishes", "to /cmd_vel_in"),
    "lock": (locked_mux, "locked by safety/stop", "out of its locks"),
    "simulator": (stamps(lambda: 100 - time.time(), True), "its stamp is 1", "use_sim_time:=true"),
    "power_on": (stamps(lambda: 100 - time.time()), "its stamp is 1", "stamps: arrival"),
    "ptp": (stamps(lambda: 37), "s in the future", "stamp_offset: -3"),
    "stuck": (stuck_stamp, "its stamp is stuck", "mend its driver"),
    "axes": (depth_cloud, "z forward", "optical frame"),
    "lossy": (large_images, "best-effort messages", "10-safety.conf"),
    "timeout": (controller(cmd_vel_timeout=2.0), "cmd_vel_timeout 2 s", "command_timeout: 2"),
    "no_timeout": (controller(cmd_vel_timeout=0.0), "turns its timeout off", "to 0.5 s"),
    "humble_brakes": (
        controller(**HUMBLE, linear__x__min_acceleration=-0.6),
        "0.60 m/s^2 by its linear.x.min_acceleration",
        "below 0.60",
    ),
    "jazzy_brakes": (
        controller(**JAZZY, linear__x__max_deceleration=-0.4),
        "0.40 m/s^2 by its linear.x.max_deceleration",
        "below 0.40",
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_doctor_names_the_cause_and_the_remedy(world, name):
    mistake, cause, remedy = MISTAKES[name]
    config = robot.configuration()
    mistake(world, world.plant(), config)
    faults = doctor(world, "-c", world.write(config))
    assert any(cause in f.split("=>")[0] and remedy in f.split("=>")[1] for f in faults), faults
    assert faults[-1].startswith("decision: nothing comes on /safety/state")


def test_the_doctor_finds_the_suite_and_has_nothing_against_a_healthy_one(world):
    plant = world.plant(namespace="/row")
    suite = world.launch(namespace="row")
    plant.wait_until_cruising()
    assert doctor(world) == []
    plant.node.create_publisher(Bool, "safety/estop", RETAINED).publish(Bool(data=True))
    suite.expect("latched")
    assert "ros2 service call /row/safety/reset" in doctor(world)[-1]


def test_the_doctor_says_that_simulated_time_has_no_clock(world):
    world.plant()
    world.launch(use_sim_time="true").explains("use_sim_time is on")
    faults = doctor(world)
    assert ["nothing comes on /clock" in fault for fault in faults] == [True], faults


def test_init_drafts_from_the_graph_what_drives_the_robot(world):
    plant = world.plant()
    result = world.run(world.program("init"), "--seconds", "2")
    assert result.returncode == 0, result.stderr
    draft, facts = yaml.safe_load(result.stdout), robot.configuration()
    [lidar] = draft["lidars"].values()
    assert (lidar["topic"], lidar["mount"]["xyz"]) == ("/scan", [0, 0, 0.3])
    assert (lidar["rate"], draft["odometry"]["rate"]) == pytest.approx((10, 20), rel=0.2)
    assert [camera["left"] for camera in draft["cameras"].values()] == ["/image"]
    assert draft["robot"]["braking"] is None

    lidar["range_error"], draft["odometry"]["speed_error"] = robot.RANGE_ERROR, robot.SPEED_ERROR
    world.launch(draft | {"robot": facts["robot"]})
    plant.wait_until_cruising()


def test_the_deb_installs_and_its_launch_drives_the_simulated_robot(world):
    built = world.run(SCRIPTS / "build-deb", world.folder)
    assert built.returncode == 0, built.stderr
    root = world.folder / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    # The ROS 2 that it depends on is not in this root, and may not come from packages at all.
    options = [f"--root={root}", "--log=/dev/null", "--force-depends,not-root,bad-path"]
    options.append("--force-script-chrootless")
    installed = world.run("dpkg", *options, "--install", built.stdout.strip())
    assert installed.returncode == 0, installed.stderr
    assert (root / "usr/lib/systemd/system/safety@.service").is_file()
    [notices] = root.glob("usr/share/doc/*/copyright")
    assert "==== tokio-" in notices.read_text()

    prefix = root / "opt/ros" / os.environ["ROS_DISTRO"]
    for name, folder in [("AMENT_PREFIX_PATH", prefix), ("LD_LIBRARY_PATH", prefix / "lib")]:
        world.environment[name] = f"{folder}:{world.environment[name]}"
    example = prefix / "share/safety/config/examples/differential.yaml"
    assert world.run(prefix / "bin/safety", "check", "-c", example).returncode == 0
    suite = world.start([SCRIPTS / "bringup"], "/demo")
    odometry = world.domain.node("eye").create_subscription(Odometry, "/demo/odom", print, RELIABLE)
    wait_for(
        lambda: any(message.twist.twist.linear.x > 0.3 for _, message in take(odometry)),
        lambda: "the simulated robot does not move",
    )
    mapped = Path(f"/proc/{suite.pid('decision')}/maps").read_text().split()
    ours = {path for path in mapped if "safety_msgs" in path or path.endswith("safety-nodes")}
    assert len(ours) > 1
    assert all(path.startswith(str(prefix)) for path in ours)
