"""A robot in front of a wall, as a ROS node. It shares no code with the suite."""

import threading
import time
from collections import deque, namedtuple

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, LaserScan
from tf2_msgs.msg import TFMessage

import robot
import sensors
from base import Base
from ros import BEST_EFFORT, RELIABLE, RETAINED, take, wait_for

PERIOD = 0.005
SCAN_LATENCY = 0.03

# A command as the base received it, and the gap to the wall at that time.
Command = namedtuple("Command", "sent speed gap")


class Plant:
    def __init__(
        self,
        node,
        speed=0.5,
        gap=60.0,
        timeout=robot.TIMEOUT,
        stamped_in=False,
        stamped_out=False,
        scan_qos=(BEST_EFFORT,),
        rates=None,
        camera_qos=BEST_EFFORT,
        zoom=4,
        clock_offset=None,
        by_arrival=False,
    ):
        """With `clock_offset`, its ROS time is that far from the system's, and goes on /clock.

        With `by_arrival`, commands are not dated by their sender, whose clock may be wrong.
        """
        self.node = node
        self.wanted = speed
        self.wall = robot.FRONT + gap
        self.base = Base(time.time(), robot.DELAY, robot.BRAKING, robot.SPEED_ERROR, timeout)
        self.commands = []
        self.top_speed = 0.0
        self.last_moved = self.base.time
        self.clock_offset = clock_offset or 0.0
        self.clock_runs = clock_offset is not None
        self.stamped_in = stamped_in
        self.by_arrival = by_arrival
        self.oldest_stamp = 0.0

        # Scans go to these in turn.
        self.scanners = [node.create_publisher(LaserScan, "scan", qos) for qos in scan_qos]
        self.scans_sent = 0
        self.scans_in_flight = deque()
        self.odometry = node.create_publisher(Odometry, "odom", RELIABLE)
        self.camera = node.create_publisher(Image, "image", camera_qos)
        self.zoom = zoom
        self.clock = None
        types = {False: Twist, True: TwistStamped}
        self.planner = node.create_publisher(types[stamped_in], "cmd_vel_in", RELIABLE)
        self.wheels = node.create_subscription(types[stamped_out], "cmd_vel", print, RELIABLE)
        node.create_publisher(TFMessage, "/tf_static", RETAINED).publish(sensors.mount())

        rates = {"scan": 10, "odometry": 20, "planner": 20, "camera": 10} | (rates or {})
        tasks = {
            "scan": self.scan,
            "odometry": self.count,
            "planner": self.plan,
            "camera": self.film,
        }
        self.periods = {tasks[name]: 1 / rate for name, rate in rates.items()}
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    @property
    def gap(self):
        """From the front of the body to the wall. The base never reverses, so this is the least."""
        return self.wall - robot.FRONT - self.base.position

    @property
    def still_for(self):
        return self.base.time - self.last_moved

    @property
    def ros_time(self):
        return self.base.time + self.clock_offset

    def every(self, period, task):
        self.periods = self.periods | {task: period}

    def commands_since(self, start):
        return [command for command in self.commands if command.sent >= start]

    def wait_until_cruising(self):
        wait_for(lambda: self.base.speed >= self.wanted, lambda: f"only {self.base.speed} m/s")

    def wait_until_stopped(self):
        wait_for(lambda: self.base.speed == 0, lambda: f"still {self.base.speed} m/s")

    def close(self):
        self.closing.set()
        self.thread.join()

    def run(self):
        due = {}
        while not self.closing.wait(PERIOD):
            now = time.time()
            for sent, message in take(self.wheels, by_arrival=self.by_arrival):
                if header := getattr(message, "header", None):
                    age = sent - header.stamp.sec - header.stamp.nanosec / 1e9
                    self.oldest_stamp = max(self.oldest_stamp, age)
                speed = getattr(message, "twist", message).linear.x
                self.base.command(sent, speed)
                self.commands.append(Command(sent, speed, self.gap))
            self.base.advance(now)
            self.top_speed = max(self.top_speed, self.base.speed)
            if self.base.speed > 0:
                self.last_moved = now
            if self.clock_runs:
                self.clock = self.clock or self.node.create_publisher(Clock, "/clock", BEST_EFFORT)
                self.clock.publish(Clock(clock=sensors.stamp(self.ros_time)))
            for task, period in self.periods.items():
                if now >= due.setdefault(task, now):
                    due[task] = max(due[task] + period, now + period / 2)
                    task()
            self.deliver_scans(now)

    def scan(self):
        message = sensors.scan(self.ros_time, self.wall - self.base.position)
        self.scans_in_flight.append((self.base.time + SCAN_LATENCY, message))

    def deliver_scans(self, now):
        while self.scans_in_flight and self.scans_in_flight[0][0] <= now:
            _, message = self.scans_in_flight.popleft()
            if scanners := self.scanners:
                scanners[self.scans_sent % len(scanners)].publish(message)
                self.scans_sent += 1

    def count(self):
        self.odometry.publish(sensors.odometry(self.ros_time, self.base.position, self.base.speed))

    def plan(self):
        if planner := self.planner:
            planner.publish(sensors.command(self.ros_time, self.wanted, self.stamped_in))

    def film(self):
        self.camera.publish(sensors.image(self.ros_time, self.zoom))
