"""Faults on a protected command, and protected topics through the two nodes."""

import array
import time

from rclpy.serialization import serialize_message
from safety_msgs.msg import Protected
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Bool

import robot
import sensors
from ros import RELIABLE, take, wait_for
from safety_e2e import MESSAGE_AT, Receiver, Sender

SPEED = 0.3
COMMAND_ID, ESTOP_ID, OUTPUT_ID, SHAPE_ID = 1, 2, 3, 4
PERIOD = 0.05
# This many of the planner's periods are more than the command's timeout.
LATE = 14


def protected(data):
    return Protected(data=array.array("B", data))


def forged(sender):
    """A command that would show in the robot's speed."""
    return sender.wrap(serialize_message(sensors.command(0, 4 * SPEED, False)), time.time_ns())


def corrupted(data):
    """One bit makes the speed four times as high."""
    damaged = bytearray(data)
    damaged[MESSAGE_AT + 4 + 6] ^= 0x20
    return bytes(damaged)


# What arrives in a fault's nth period, given all that the planner has sent.
FAULTS = {
    "loss": lambda n, sent: [],
    "repetition": lambda n, sent: [sent[-2 - n]],
    "delay": lambda n, sent: [sent[-1 - LATE]] if n >= LATE else [],
    "insertion": lambda n, sent: [sent[-1], forged(Sender(COMMAND_ID, 10**6 + n))],
    "masquerade": lambda n, sent: [forged(Sender(ESTOP_ID, len(sent) - 1))],
    "reordering": lambda n, sent: [sent[-1], sent[-2]] if n % 2 else [],
    "corruption": lambda n, sent: [corrupted(sent[-1])],
}
# The same faults on one message, and how many periods that takes.
SLIPS = {name: (fault, 1) for name, fault in FAULTS.items()} | {
    "delay": (
        lambda n, sent: {0: [], LATE: [sent[-1], sent[-1 - LATE]]}.get(n, sent[-1:]),
        LATE + 1,
    ),
    "reordering": (FAULTS["reordering"], 2),
}
REASONS = {
    "repetition": "rejected",
    "delay": "s old",
    "insertion": "out of sequence",
    "masquerade": "data ID",
    "reordering": "older than the one before",
    "corruption": "CRC",
}


class FaultyPlanner:
    """Takes the place of the plant's publisher of commands."""

    def __init__(self, node):
        self.publisher = node.create_publisher(Protected, "cmd_vel_in_e2e", RELIABLE)
        self.sender = Sender(COMMAND_ID)
        self.sent = []
        self.episode = None

    def suffer(self, fault, periods=10**6):
        self.episode = fault, iter(range(periods))

    def heal(self):
        self.episode = None

    def publish(self, twist):
        self.sent.append(self.sender.wrap(serialize_message(twist), time.time_ns()))
        fault, periods = self.episode or (None, iter(()))
        n = next(periods, None)
        for data in self.sent[-1:] if n is None else fault(n, self.sent):
            self.publisher.publish(protected(data))


# Verifies: R24
def test_each_fault_on_the_command_ends_in_its_documented_reaction(world, report):
    config = robot.configuration()
    config["command"]["input"]["topic"] = "cmd_vel_in_e2e"
    config["e2e"] = {"command": {"data_id": COMMAND_ID}}
    plant = world.plant(speed=SPEED)
    planner = plant.planner = FaultyPlanner(plant.node)
    suite = world.launch(config)
    plant.wait_until_cruising()
    suite.expect("run")

    # Once, each costs only its own message. The pause lets it leave the window.
    for name, (fault, periods) in SLIPS.items():
        planner.suffer(fault, periods)
        time.sleep((periods + 12) * PERIOD)
        modes = {state.mode for state in suite.states()}
        assert "run" in modes and modes <= {"run", "slow"}, f"one {name}: {modes}"

    for name, fault in FAULTS.items():
        start = time.time()
        planner.suffer(fault)
        if name == "loss":
            suite.expect("idle")
        else:
            suite.expect("stop", "command.integrity", REASONS[name])
        plant.wait_until_stopped()
        zero = next(command for command in plant.commands_since(start) if command.speed == 0)
        report(f"lasting {name} on a protected command: zero after {zero.sent - start:.2f} s")
        planner.heal()
        plant.wait_until_cruising()
        suite.expect("run")

    assert max(command.speed for command in plant.commands) <= SPEED + 1e-9


class Devices:
    """Sends a protected emergency stop and a user's own type along with each command."""

    def __init__(self, node, planner):
        self.planner = planner
        self.button = node.create_publisher(Protected, "safety/estop", RELIABLE)
        self.sender = Sender(ESTOP_ID)
        self.pressed = False
        self.shapes = node.create_publisher(SolidPrimitive, "shape", RELIABLE)
        self.shape = SolidPrimitive(type=SolidPrimitive.CONE, dimensions=[0.25, 1.5])

    def publish(self, twist):
        self.planner.publish(twist)
        state = serialize_message(Bool(data=self.pressed))
        self.button.publish(protected(self.sender.wrap(state, time.time_ns())))
        if shape := self.shape:
            self.shapes.publish(shape)


def test_the_nodes_carry_a_users_type_and_all_three_of_the_suites_own_topics(world):
    def link(source, target, type_name, data_id, **more):
        return {"from": source, "to": target, "type": type_name, "data_id": data_id, **more}

    twist, shape = "geometry_msgs/msg/Twist", "shape_msgs/msg/SolidPrimitive"
    config = robot.configuration()
    config["command"]["input"]["topic"] = "cmd_vel_in_e2e"
    config["command"]["output"]["topic"] = "cmd_vel_e2e"
    config["estop"] = {"rate": 10}
    config["e2e"] = {
        "command": {"data_id": COMMAND_ID},
        "estop": {"data_id": ESTOP_ID},
        "output": {"data_id": OUTPUT_ID},
        "protect": {
            "planner": link("cmd_vel_in", "cmd_vel_in_e2e", twist, COMMAND_ID),
            "tool": link("shape", "shape_e2e", shape, SHAPE_ID, profile=4),
        },
        "check": {
            # It stands for the base's own check.
            "wheels": link("cmd_vel_e2e", "cmd_vel", twist, OUTPUT_ID, rate=robot.OUTPUT_RATE),
            "tool": link("shape_e2e", "shape_checked", shape, SHAPE_ID, profile=4, rate=10),
        },
    }
    plant = world.plant(speed=SPEED)
    devices = plant.planner = Devices(plant.node, plant.planner)
    listener = world.domain.node("listener")
    shapes = listener.create_subscription(SolidPrimitive, "shape_checked", print, RELIABLE)
    outputs = listener.create_subscription(Protected, "cmd_vel_e2e", print, RELIABLE)
    suite = world.launch(config)
    plant.wait_until_cruising()
    suite.expect("run")

    received = wait_for(lambda: list(take(shapes)), lambda: "no shape was passed on")
    assert all(message == devices.shape for _, message in received)
    receiver = Receiver(OUTPUT_ID)
    commands = [receiver.unwrap(bytes(it.data), int(sent * 1e9)) for sent, it in take(outputs)]
    assert any(commands)

    devices.shape = None
    suite.expect("stop", "tool.timeout")
    plant.wait_until_stopped()
    devices.pressed = True
    suite.expect("latched", "emergency")
