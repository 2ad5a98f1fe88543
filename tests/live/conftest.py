"""Gives each test its own ROS domain and home, and ends what it started."""

import contextlib
import itertools
import json
import os
import signal
import subprocess

import pytest
import yaml
from ament_index_python import get_package_prefix

import robot
from plant import Plant
from ros import Domain
from suite import SCRIPTS, Suite

# Not 0, where a real robot most likely is. Two lanes of tests may run at once.
domain_numbers = itertools.cycle(range(11 + int(os.environ.get("SAFETY_LANE", 0)), 100, 2))
figures = []


def pytest_configure():
    if not os.environ.get("SAFETY_ISOLATED"):
        raise pytest.UsageError("these tests send drive commands: run them by scripts/test live")
    # A background job ignores SIGINT, and `ros2 launch` would inherit that and never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("measured")
    for line in figures:
        terminalreporter.line(line)


class World(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.domain = Domain(next(domain_numbers))
        self.callback(self.domain.close)
        self.environment = os.environ | {
            "ROS_DOMAIN_ID": str(self.domain.number),
            "ROS_HOME": str(folder / "ros"),
            "SAFETY_CONFIG": "",
            "SAFETY_BUILT": "1",
        }

    def plant(self, namespace="", **options):
        plant = Plant(self.domain.node("plant", namespace), **options)
        self.callback(plant.close)
        return plant

    def write(self, config):
        path = self.folder / "robot.yaml"
        path.write_text(yaml.safe_dump(config))
        return path

    def launch(self, config=None, **arguments):
        arguments["config"] = self.write(config or robot.configuration())
        words = [f"{name}:={value}" for name, value in arguments.items()]
        return self.start([SCRIPTS / "bringup", *words], arguments.get("namespace"))

    def start(self, command, namespace=None):
        name = f"observer_{len(self.domain.nodes)}"
        observer = self.domain.node(name, namespace or "")
        suite = Suite(observer, command, self.environment, self.folder / f"{name}.log")
        self.callback(lambda: print(suite.log.read_text()))
        self.callback(suite.close)
        return suite

    def program(self, name):
        return f"{get_package_prefix('safety')}/lib/safety/{name}"

    def run(self, *command):
        options = {"capture_output": True, "text": True, "timeout": 120}
        return subprocess.run(command, env=self.environment, **options)

    def reaction_times(self):
        """What `safety check` prints for the configuration that was launched."""
        figures = self.run("safety", "check", "--json", "-c", self.folder / "robot.yaml").stdout
        return {entry["event"]: entry["zero_after_s"] for entry in json.loads(figures)["reactions"]}

    def drive(self, config=None, **options):
        """A plant and its suite, once the robot is under way."""
        plant, suite = self.plant(**options), self.launch(config)
        plant.wait_until_cruising()
        suite.expect("run")
        return plant, suite


@pytest.fixture
def new_world(tmp_path_factory):
    return lambda: World(tmp_path_factory.mktemp("world"))


@pytest.fixture
def world(new_world):
    with new_world() as world:
        yield world


@pytest.fixture
def report():
    """Adds a measured figure to the summary."""
    return figures.append
