"""A formula on a topic of the user's, and a stream program that brakes before a wall."""

import time

from rclpy.qos import QoSProfile
from std_msgs.msg import Bool, Float64, Int16

import robot
from ros import RELIABLE, take, wait_for
from suite import SCRIPTS

PAPER = SCRIPTS.parents[1] / "shared/papers/marvelus-fig6.zls"
OURS = SCRIPTS.parent / "config/examples/approach.zls"
# Both programs start from these.
START_GAP, START_SPEED = 5.0, 0.8
NEWEST = QoSProfile(depth=1)


def signal(topic, kind, **more):
    return {"topic": topic, "type": f"std_msgs/msg/{kind}", "field": "data", **more}


def configuration(**sections):
    config = robot.configuration() | sections
    del config["cameras"]
    return config


def test_a_violated_formula_and_a_silent_signal_stop_the_robot(world, report):
    # The fields of an Int16 are not built in, so they come from the installed package.
    specs = {
        "signals": {"load": signal("load", "Int16", timeout=0.5)},
        "formulas": {"relief": "load > 100 implies eventually[0,0.5s](load <= 100)"},
    }
    plant, load = world.plant(), [20]
    sensor = plant.node.create_publisher(Int16, "load", NEWEST)
    plant.every(0.02, lambda: [sensor.publish(Int16(data=value)) for value in load])
    suite = world.launch(configuration(specs=specs))
    plant.wait_until_cruising()
    suite.expect("run")

    start, load[0] = time.time(), 300
    suite.expect("stop", "specs.relief", "violated")
    zeros = wait_for(
        lambda: [command for command in plant.commands_since(start) if command.speed == 0],
        lambda: "no zero command",
    )
    assert zeros[0].sent - start > 0.45
    report(f"a formula with a deadline of 0.5 s gave zero after {zeros[0].sent - start:.2f} s")

    load.clear()
    suite.expect("stop", "specs.relief", "no `load`")


class Planner:
    """Holds its speed, and changes it by the acceleration that the program writes."""

    def __init__(self, plant):
        self.plant = plant
        self.gap = plant.node.create_publisher(Float64, "gap", NEWEST)
        self.docking = plant.node.create_publisher(Bool, "docking", NEWEST)
        self.brake = plant.node.create_subscription(Float64, "brake", print, RELIABLE)
        self.acceleration = 0.0
        self.time = plant.base.time
        self.has_braked = False
        plant.every(0.02, self.step)

    def step(self):
        plant = self.plant
        change = self.acceleration * (plant.base.time - self.time)
        plant.wanted, self.time = max(0.0, plant.wanted + change), plant.base.time
        for _, message in take(self.brake):
            self.acceleration = message.data
            self.has_braked |= message.data < 0
        self.gap.publish(Float64(data=float(plant.gap)))
        self.docking.publish(Bool(data=bool(plant.gap <= START_GAP)))


def test_a_stream_program_stops_the_robot_before_a_wall(world, report):
    program = PAPER if PAPER.exists() else OURS
    stream = {
        "program": str(program),
        "rate": 10,
        "while": signal("docking", "Bool", timeout=0.5),
        "get": {
            "vel": {"topic": "odom", "field": "twist.twist.linear.x", "tolerance": 0.15},
            "dist": signal("gap", "Float64", timeout=0.5, tolerance=0.3),
        },
        "set": {"brake": signal("brake", "Float64")},
    }
    config = configuration(streams={"wall": stream})
    # The envelope alone would let the robot come this near, and a little more for its errors.
    config["envelope"]["margin"] = 0.02
    plant = world.plant(speed=START_SPEED - robot.SPEED_ERROR, gap=START_GAP + 1.5)
    planner, suite = Planner(plant), world.launch(config)
    plant.wait_until_cruising()
    suite.expect("run")

    states = []

    def rests():
        states.extend(suite.states())
        return plant.wanted == 0 and plant.base.speed == 0

    wait_for(rests, lambda: f"{plant.base.speed} m/s at {plant.gap} m: {states[-1].cause}")
    assert planner.has_braked
    assert not [state.cause for state in states if state.kind]
    assert 0.15 < plant.gap < 1.0
    report(f"{program.name} stopped the robot {plant.gap:.2f} m before the wall")

    # The wall jumps, which no model allows for.
    plant.wall += 1.0
    suite.expect("stop", "wall.models", "dist")
