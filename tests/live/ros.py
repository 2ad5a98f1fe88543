"""A test's place on the ROS graph."""

import time

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

RELIABLE = QoSProfile(depth=200)
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
RETAINED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

# Only a failing test waits this long.
PATIENCE = 30.0


def wait_for(condition, describe, patience=PATIENCE):
    """The condition's first true value. `describe` gives the failure's text."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.005)
    return value


def take(subscription, raw=False, by_arrival=False):
    """The waiting messages, each with the time at which DDS was given it, or else received it."""
    while taken := subscription.handle.take_message(subscription.msg_type, raw):
        yield taken[1]["received_timestamp" if by_arrival else "source_timestamp"] / 1e9, taken[0]


class Domain:
    def __init__(self, number):
        self.number = number
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, domain_id=number)
        self.nodes = []

    def node(self, name, namespace=""):
        node = rclpy.create_node(
            name,
            namespace=namespace,
            context=self.context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.nodes.append(node)
        return node

    def call(self, service_type, name, **request):
        node = self.node(f"caller_{len(self.nodes)}")
        client = node.create_client(service_type, name)
        assert client.wait_for_service(PATIENCE), f"{name} is not served"
        executor = SingleThreadedExecutor(context=self.context)
        future = client.call_async(service_type.Request(**request))
        rclpy.spin_until_future_complete(node, future, executor, PATIENCE)
        executor.shutdown()
        assert future.done(), f"{name} does not answer"
        return future.result()

    def close(self):
        for node in self.nodes:
            node.destroy_node()
        self.context.shutdown()
