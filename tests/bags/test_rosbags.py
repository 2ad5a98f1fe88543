"""One drive in every form that the `rosbags` library writes, through the `safety` command."""

import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared/data/bags"


def safety(*arguments, status=0):
    command = [ROOT / "target/debug/safety", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def replay(*arguments, status=0):
    return json.loads(safety("replay", *arguments, "--json", status=status))


def counts(outcome):
    return {topic["name"]: topic["messages"] for topic in outcome["topics"]}


def convert(source, target, options=""):
    command = [sys.executable, "-m", "rosbags.convert", "--src", source, "--dst", target]
    subprocess.run([*command, *options.split()], check=True)
    return target


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    """A bag that we wrote, with a stop for an obstacle and one for a fault."""
    folder = tmp_path_factory.mktemp("drive")
    safety("sim", ROOT / "config/scenarios/lane.yaml", "-o", folder)
    return folder / "lane-bag"


@pytest.fixture(scope="module")
def expected(drive):
    outcome = replay(drive)
    assert [stop["kind"] for stop in outcome["stops"]] == ["startup", "obstacle", "fault"]
    return outcome


def test_our_bags_open_in_rosbags_and_every_message_decodes(drive, expected):
    with AnyReader([drive]) as bag:
        assert {name: topic.msgcount for name, topic in bag.topics.items()} == counts(expected)
        decoded = [bag.deserialize(data, about.msgtype) for about, _, data in bag.messages()]
    assert len(decoded) == sum(counts(expected).values())
    # Humble refuses a later version, and its profiles must be a string.
    metadata = (drive / "metadata.yaml").read_text()
    assert "version: 5\n" in metadata and 'offered_qos_profiles: "' in metadata


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.bag", ""),
        ("a.bag", "--compress bz2"),
        ("a.bag", "--compress lz4"),
        ("a", "--dst-version 8"),
        ("a", "--compress zstd --compress-mode file"),
        ("a", "--compress zstd --compress-mode message"),
        ("a", "--dst-storage mcap --compress zstd --compress-mode file"),
        ("a", "--dst-storage mcap --compress zstd --compress-mode message"),
        ("a", "--dst-storage mcap --compress zstd --compress-mode storage"),
    ],
)
def test_every_form_gives_the_same_stops(drive, expected, tmp_path, name, options):
    outcome = replay(convert(drive, tmp_path / name, options))
    assert outcome["complete"]
    assert (outcome["stops"], outcome["topics"]) == (expected["stops"], expected["topics"])


def test_twelve_splits_without_metadata_and_with_the_last_cut_short(drive, expected, tmp_path):
    (tmp_path / "run").mkdir()
    with AnyReader([drive]) as bag:
        messages = list(bag.messages())
        size = len(messages) // 12 + 1
        for number in range(12):
            part = tmp_path / "part"
            with Writer(part, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
                topics = {
                    old.id: writer.add_connection(old.topic, old.msgtype, typestore=bag.typestore)
                    for old in bag.connections
                }
                for about, time, data in messages[number * size :][:size]:
                    writer.write(topics[about.id], time, data)
            data = next(part.glob("*.mcap")).read_bytes()
            part.rename(tmp_path / f"part{number}")
            kept = len(data) // 2 if number == 11 else len(data)
            (tmp_path / f"run/run_{number}.mcap").write_bytes(data[:kept])
    outcome = replay(tmp_path / "run")
    assert not outcome["complete"] and "run_11.mcap: cut short" in outcome["damage"][0]
    assert 14.0 < outcome["duration_s"] < 14.8
    assert outcome["stops"][:2] == expected["stops"][:2]
    assert outcome["stops"][2]["start_s"] == expected["stops"][2]["start_s"]


def test_humble_s_sqlite_has_no_definitions_and_an_unknown_topic_is_listed(
    drive, expected, tmp_path
):
    bag = convert(drive, tmp_path / "humble", "--dst-version 8")
    database = sqlite3.connect(next(bag.glob("*.db3")))
    database.executescript(
        """DROP TABLE message_definitions; ALTER TABLE topics DROP type_description_hash;
        INSERT INTO topics VALUES (99, '/hoe', 'farm/msg/Hoe', 'cdr', '');
        INSERT INTO messages SELECT NULL, 99, min(timestamp), x'0001000007' FROM messages;"""
    )
    database.close()
    outcome = replay(bag)
    assert outcome["stops"] == expected["stops"]
    assert counts(outcome) == {**counts(expected), "/hoe": 1}


@pytest.mark.parametrize(
    "type_name", ["velodyne_msgs/msg/VelodyneScan", "ouster_sensor_msgs/msg/PacketMsg"]
)
def test_raw_packets_alone_are_nothing_to_evaluate(tmp_path, type_name):
    types = get_typestore(Stores.LATEST)
    types.register(get_types_from_msg("uint8[] data", type_name))
    data = types.serialize_cdr(types.types[type_name](np.zeros(1206, np.uint8)), type_name)
    with Writer(tmp_path / "raw", version=9) as writer:
        topic = writer.add_connection("/packets", type_name, typestore=types)
        for tick in range(50):
            writer.write(topic, tick * 10**8, data)
    outcome = replay(tmp_path / "raw", status=2)
    assert outcome["error"].startswith("nothing to evaluate") and counts(outcome) == {
        "/packets": 50
    }
    text = safety("replay", tmp_path / "raw", status=2)
    assert "converter to PointCloud2" in text and "stops" not in text


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
@pytest.mark.parametrize(
    ("name", "offset"), [("feb13_subset.bag", "15.08"), ("may16_target_after.bag", "603840.3")]
)
def test_real_stamps_that_are_far_off_their_log_times_are_found(name, offset):
    bag = SHARED / "indoor-robot-ros1" / name
    outcome = replay(bag)
    said = f"/scan has a stamp offset: its clock is {offset}"
    assert any(line.startswith(said) for line in outcome["assumptions"])
    assert said in safety("init", bag)
    assert outcome["command"] and not any(topic["rejected"] for topic in outcome["topics"])
    assert outcome["stops"][0]["end_s"] < outcome["duration_s"] / 2
