"""Times a replay beside rosbags and OpenCV. Fails if a required speed or the memory is missed."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import field_bag
from bench_images import ROOT, SHARED, generated, recorded

SAFETY = ROOT / "target/release/safety"
PEER = [sys.executable, str(Path(__file__).with_name("rosbags_replay.py"))]
FIVE_RULES = ROOT / "crates/languages/rules/benches/five.visal"
# Metres to the hedge on each side. Near leaves are most of the envelope's work.
HEDGES = {"field": 15.0, "lane": 1.2}
TIMES_REAL_TIME = 100
TIMES_PYTHON = 5
MEGABYTES = 200


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: list[str], statuses: tuple[int, ...] = (0,), stdin: str = "") -> Run:
    """Processor time, the kernel's included, so that other work on the machine counts less."""
    timed = ["time", "-f", "%U %S %M", *command]
    done = subprocess.run(timed, capture_output=True, text=True, input=stdin)
    if done.returncode not in statuses:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr}")
    user, kernel, kibibytes = map(float, done.stderr.split()[-3:])
    return Run(max(user + kernel, 0.01), kibibytes * 1024 / 1e6, done.stdout)


def replay(bag: Path, *options: str | Path) -> list[str]:
    return [str(SAFETY), "replay", str(bag), "--json", *map(str, options)]


def check(outcome: Run) -> None:
    """A replay that rejected its messages, or never drove, would be quick for nothing."""
    found = json.loads(outcome.output)
    all_used = all(topic["used"] and not topic["rejected"] for topic in found["topics"])
    stopped = sum(stop["end_s"] - stop["start_s"] for stop in found["stops"])
    if not (found["complete"] and found["command"] and all_used and stopped < 3):
        sys.exit(f"the replay did not drive through the bag:\n{outcome.output}")


def table(bag: str, sides: dict[str, list[str]], seconds: int, rounds: int) -> list[Run]:
    """Prints and returns each side's quickest turn."""
    turns = [[run(command) for command in sides.values()] for _ in range(rounds)]
    best = [min(runs) for runs in zip(*turns, strict=True)]
    for name, side in zip(sides, best, strict=True):
        figures = f"{side.seconds:.2f} s | {seconds / side.seconds:.0f}x | {side.megabytes:.0f} MB"
        print(f"| {bag} | {name} | {figures} |", flush=True)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-replay", description=__doc__)
    parser.add_argument(
        "--seconds",
        type=int,
        default=60,
        help="of the shorter bags; the longest takes 125 MB in target/ for each",
    )
    parser.add_argument("--rounds", type=int, default=5, help="turns that each side gets")
    options = parser.parse_args()
    seconds, rounds = options.seconds, max(options.rounds, 1)
    frames = SHARED / "data/frames"
    pictures = recorded(frames, (640, 480)) if frames.is_dir() else generated((640, 480))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    met = True
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as name:
        bag, config, five = (Path(name) / file for file in ("bag", "robot.yaml", "five.yaml"))
        config.write_text(field_bag.CONFIG)
        five.write_text(field_bag.CONFIG.replace("right:", f"rules: {FIVE_RULES}, right:"))
        print("| Bag | Run | Time | Times real time | Memory |\n|---|---|---|---|---|")
        for scene, storage in (("field", "mcap"), ("field", "sqlite3"), ("lane", "mcap")):
            field_bag.write(bag, storage, seconds, HEDGES[scene], pictures)
            sides = {
                "safety replay -c": replay(bag, "-c", config),
                "no configuration": replay(bag),
                "the five rules for the default ones": replay(bag, "-c", five),
                "Python": [*PEER, str(bag), *field_bag.EYES],
            }
            ours, inferred, _, python = table(f"{scene}, {storage}", sides, seconds, rounds)
            check(ours)
            check(inferred)
            assert int(python.output) == 2 * (10 * seconds + 1)
            met &= seconds / ours.seconds >= TIMES_REAL_TIME
            met &= python.seconds / ours.seconds >= TIMES_PYTHON
            shutil.rmtree(bag)
        field_bag.write(bag, "mcap", 10 * seconds, HEDGES["lane"], pictures)
        sides = {"safety replay -c": replay(bag, "-c", config), "no configuration": replay(bag)}
        for long in table("lane, ten times as long", sides, 10 * seconds, 2):
            check(long)
            met &= long.megabytes < MEGABYTES
    if not met:
        print("A required speed, or the limit on memory, was missed.", file=sys.stderr)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
