"""Both ends of a protected topic in profile 7, for a Python node. docs/e2e.md shows their use."""

import struct
from dataclasses import dataclass

ONES = 2**64 - 1
# After the CRC come the length, the counter and the data ID, and then the sender's time.
FIELDS = struct.Struct(">III")
TIME = struct.Struct("<q")
FIELDS_AT, TIME_AT, MESSAGE_AT = 8, 20, 28
FUTURE_TOLERANCE_NS = 100_000_000


def crc64(data: bytes) -> bytes:
    """CRC-64/XZ, bit by bit: enough for commands, too slow for pictures."""
    crc = ONES
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xC96C5795D7870F42 if crc & 1 else 0)
    return (crc ^ ONES).to_bytes(8, "big")


@dataclass
class Sender:
    data_id: int
    counter: int = 0

    def wrap(self, message: bytes, now_ns: int) -> bytes:
        """The data of a safety_msgs/Protected, for a serialised message."""
        fields = FIELDS.pack(MESSAGE_AT + len(message), self.counter, self.data_id)
        self.counter = (self.counter + 1) % 2**32
        covered = fields + TIME.pack(now_ns) + message
        return crc64(covered) + covered


@dataclass
class Receiver:
    data_id: int
    max_age_ns: int = 300_000_000
    max_delta: int = 3
    counter: int | None = None
    sent_ns: int = 0

    def unwrap(self, data: bytes, now_ns: int) -> bytes | None:
        """The serialised message, if it may be used. Stop when none has come in time."""
        if len(data) < MESSAGE_AT or data[:FIELDS_AT] != crc64(data[FIELDS_AT:]):
            return None
        length, counter, data_id = FIELDS.unpack_from(data, FIELDS_AT)
        (sent_ns,) = TIME.unpack_from(data, TIME_AT)
        latest = now_ns + FUTURE_TOLERANCE_NS
        is_timely = now_ns - self.max_age_ns <= sent_ns <= latest
        # A newest time that lies in the future shows that the clock has stepped back.
        is_overtaken = sent_ns < self.sent_ns <= latest
        if (length, data_id) != (len(data), self.data_id) or not is_timely or is_overtaken:
            return None
        delta = 0 if self.counter is None else (counter - self.counter) % 2**32
        self.counter, self.sent_ns = counter, sent_ns
        return data[MESSAGE_AT:] if 1 <= delta <= self.max_delta else None
