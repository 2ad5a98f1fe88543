"""Prints what `rosbags` reads from bags, as crates/foundation/bag/tests/bags/recorded.tsv holds it.

A line has the bag, a topic, its messages, and the sum of their log times and CRC-32s as CDR.
"""

import sys
import zlib
from collections import Counter
from pathlib import Path

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

ROS2 = get_typestore(Stores.LATEST)
HEADER = "std_msgs/msg/Header"


def main() -> None:
    for name in sys.argv[1:]:
        counts: Counter[str] = Counter()
        sums: Counter[str] = Counter()
        with AnyReader([Path(name)], default_typestore=ROS2) as bag:
            types = get_typestore(Stores.EMPTY)
            types.register({**bag.typestore.fielddefs, HEADER: ROS2.fielddefs[HEADER]})
            for connection, time, data in bag.messages():
                cdr = data if bag.is2 else types.ros1_to_cdr(data, connection.msgtype)
                counts[connection.topic] += 1
                sums[connection.topic] += time + zlib.crc32(cdr)
        for topic in sorted(counts):
            print(name, topic, counts[topic], f"{sums[topic] % 2**32:08x}", sep="\t")


if __name__ == "__main__":
    main()
