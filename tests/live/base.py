"""The worst base that the configuration allows, on a straight line."""

from collections import deque
from dataclasses import dataclass, field

STEP = 0.001


@dataclass
class Base:
    """Obeys late, overshoots every command, gains speed at once and loses it slowly.

    Its time is that of the commands' sending, so a test process that runs late changes nothing.
    """

    time: float
    delay: float
    braking: float
    speed_error: float
    timeout: float
    position: float = 0.0
    speed: float = 0.0
    level: float = 0.0
    expiry: float = 0.0
    in_flight: deque = field(default_factory=deque)

    def command(self, sent, speed):
        self.in_flight.append((sent + self.delay, speed))

    def advance(self, until):
        while self.time + STEP <= until:
            while self.in_flight and self.in_flight[0][0] <= self.time:
                acts, speed = self.in_flight.popleft()
                self.level = speed + self.speed_error if speed > 0 else 0.0
                self.expiry = acts + self.timeout
            level = self.level if self.time < self.expiry else 0.0
            self.speed = max(level, self.speed - self.braking * STEP)
            self.position += self.speed * STEP
            self.time += STEP
