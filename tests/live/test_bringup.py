"""Starting and ending: the launch arguments, parameters and signals."""

import signal
import time

import pytest
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

import robot
from ros import RELIABLE, take, wait_for
from suite import SCRIPTS


def run_node(world, name, *arguments):
    return world.run(world.program(name), "--ros-args", *arguments)


def test_without_a_configuration_a_simulated_robot_drives_in_its_own_namespace(world):
    suite = world.start([SCRIPTS / "bringup", "namespace:=real"], "/demo")
    node = world.domain.node("watcher")
    odometry = node.create_subscription(Odometry, "/demo/odom", print, RELIABLE)
    suite.expect("run")
    wait_for(
        lambda: any(message.twist.twist.linear.x > 0.3 for _, message in take(odometry)),
        lambda: "the simulated robot does not move",
    )
    topics = {name for name, _ in node.get_topic_names_and_types() if node.count_publishers(name)}
    outside = {name for name in topics if not name.startswith("/demo/")}
    assert outside <= {"/diagnostics", "/parameter_events", "/rosout"}
    assert suite.close() == 0


def test_the_configuration_may_come_from_the_environment(world):
    world.environment["SAFETY_CONFIG"] = str(world.write(robot.configuration()))
    plant = world.plant(namespace="/row/three")
    world.start([SCRIPTS / "bringup", "namespace:=row/three"], "/row/three")
    plant.wait_until_cruising()


# Verifies: R19
def test_simulated_time_is_followed_and_its_stall_is_a_stop(world):
    plant = world.plant(clock_offset=100 - time.time())
    suite = world.launch(use_sim_time="true")
    plant.wait_until_cruising()
    assert 100 <= suite.expect("run").header.stamp.sec <= plant.ros_time
    plant.clock_runs = False
    suite.expect("stop")
    plant.wait_until_stopped()


# Verifies: R20
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["int", "term"])
def test_a_signal_sends_zero_before_the_exit(world, report, number):
    plant, suite = world.drive()
    signalled = time.time()
    # To `decision` alone, since the loss of any other node would bring zeros anyway.
    suite.signal("decision", number)
    time.sleep(robot.TIMEOUT)
    zeros = [command for command in plant.commands_since(signalled) if command.speed == 0]
    delay = zeros[0].sent - signalled
    report(f"{number.name} to zero: {delay * 1000:.0f} ms")
    assert delay < robot.TIMEOUT / 2


def test_ending_the_launch_leaves_zero_as_the_last_command(world):
    plant, suite = world.drive()
    assert suite.close() == 0
    assert plant.commands[-1].speed == 0


def test_parameters_can_be_read_and_a_change_is_refused(world):
    world.launch()
    change = Parameter("shadow", value=True).to_parameter_msg()
    answer = world.domain.call(SetParameters, "/decision/set_parameters", parameters=[change])
    assert [result.successful for result in answer.results] == [False]
    answer = world.domain.call(
        GetParameters, "/decision/get_parameters", names=["shadow", "config"]
    )
    assert not answer.values[0].bool_value
    assert answer.values[1].string_value == str(world.folder / "robot.yaml")


# Verifies: R31
def test_a_bad_configuration_is_located(world):
    config = robot.configuration()
    config["robot"]["brakeing"] = config["robot"].pop("braking")
    path = world.write(config)
    line = path.read_text().splitlines().index("  brakeing: 1.0") + 1
    result = run_node(world, "envelope", "-p", f"config:={path}")
    assert result.returncode == 2
    assert f"robot.yaml:{line}" in result.stderr
    assert "braking" in result.stderr


@pytest.mark.parametrize(
    ("node", "arguments", "text"),
    [
        ("decision", [], "no configuration"),
        ("sim", [], "only in the namespace /demo"),
        ("decision", ["-p", "shadow:=maybe"], "shadow"),
        ("decision", ["-r", "nonsense"], "nonsense"),
    ],
)
def test_a_bad_start_says_why(world, node, arguments, text):
    result = run_node(world, node, *arguments)
    assert result.returncode == 2
    assert text in result.stderr
