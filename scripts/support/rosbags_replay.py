"""The replay benchmark's peer: it only reads a bag, and runs the five image rules on its pictures.

Its arguments are the bag and the image topics to judge.
"""

import sys
from pathlib import Path
from typing import Any

import cv2
from rosbags.highlevel import AnyReader

from opencv_rules import OpenCvRules


def main() -> None:
    cv2.setNumThreads(1)
    rules = {topic: OpenCvRules(640, 480, with_stats=False) for topic in sys.argv[2:]}
    judged = 0
    with AnyReader([Path(sys.argv[1])]) as bag:
        for connection, _, data in bag.messages():
            message: Any = bag.deserialize(data, connection.msgtype)
            if connection.topic in rules:
                rules[connection.topic].run(message.data.reshape(message.height, message.width))
                judged += 1
    print(judged)


if __name__ == "__main__":
    main()
