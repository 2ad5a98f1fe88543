"""Writes a ROS 2 bag of a robot at rest, under names that no ROS tool would accept."""

import sqlite3
import struct
from contextlib import closing

START = 1_700_000_000
SCHEMA = """
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
"""


def odometry(tick, frame):
    body = struct.pack("<iI", START + tick // 10, tick % 10 * 100_000_000)
    for text in (frame.encode() + b"\0", b"base_link\0"):
        body += bytes(-len(body) % 4) + struct.pack("<I", len(text)) + text
    pose = [0.0] * 6 + [1.0]
    return b"\0\1\0\0" + body + bytes(-len(body) % 8) + struct.pack("<85d", *pose, *[0.0] * 78)


def write(path, ticks, topic="/odom", frame="odom", others=()):
    """Odometry at these tenths of a second. `others` are further topics' names and types."""
    topics = [(topic, "nav_msgs/msg/Odometry"), *others]
    messages = [((START * 10 + tick) * 100_000_000, odometry(tick, frame)) for tick in ticks]
    with closing(sqlite3.connect(path)) as bag, bag:
        bag.executescript(SCHEMA)
        bag.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr')", topics)
        bag.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", messages)
