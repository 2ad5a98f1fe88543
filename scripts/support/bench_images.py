"""Times the image rules beside OpenCV. Fails if values disagree or a required speed is missed."""

import argparse
import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from opencv_rules import Frame, OpenCvRules

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
# Each size, and how many times as fast as OpenCV the rules must be there.
REQUIRED = {(752, 480): 3.0, (640, 480): 5.0, (1280, 720): 5.0, (1920, 1080): 5.0}
# The most that a rule file may add to its kernels, and the most milliseconds for a pair up to 720p.
OVERHEAD, PAIR = 0.03, 1.0
FRAMES = 8
TOLERANCE = 1e-3

# Each frame's microseconds and values.
Pass = list[tuple[float, dict[str, float]]]


class Ours:
    """The Rust half, which waits while OpenCV has its turn."""

    def __init__(self) -> None:
        command = "cargo bench --quiet --package safety-rules --bench images -- --serve"
        self.process = subprocess.Popen(
            command.split(), cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def run(self, rules: Path | str, file: Path, frame: Frame) -> Pass:
        """One pass over the frames in `file`, which are all shaped like `frame`."""
        assert self.process.stdin and self.process.stdout
        encoding = "mono8" if frame.ndim == 2 else "rgb8"
        request = (rules, file, encoding, frame.shape[1], frame.shape[0], frame.strides[0])
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        return answer(self.process.stdout)


def answer(lines: Iterable[str]) -> Pass:
    """Reads up to an empty line."""
    results = []
    for fields in itertools.takewhile(bool, map(str.split, lines)):
        pairs = (field.split("=") for field in fields[1:])
        results.append((float(fields[0]), {name: float(value) for name, value in pairs}))
    if not results:
        sys.exit("a Rust half of the benchmark gave no answer")
    return results


def opencv_pass(rules: OpenCvRules, frames: list[Frame]) -> Pass:
    for frame in frames:
        rules.run(frame)
    results = []
    for frame in frames:
        start = time.perf_counter()
        values = rules.run(frame)
        results.append(((time.perf_counter() - start) * 1e6, values))
    return results


def recorded(folder: Path, size: tuple[int, int]) -> list[Frame]:
    """The first picture of each of the first data sets in `folder`."""
    sets = sorted(path for path in folder.iterdir() if path.is_dir())[:FRAMES]
    files = [min(p for p in each.rglob("*") if p.suffix in (".png", ".jpg")) for each in sets]
    pictures = (np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)) for file in files)
    return [np.asarray(cv2.resize(picture, size), np.uint8) for picture in pictures]


def generated(size: tuple[int, int]) -> list[Frame]:
    """Clouds with equal contrast at every scale, and some clipped shadows and highlights."""
    rng = np.random.default_rng(0)
    frames = []
    for _ in range(FRAMES):
        noises = (rng.normal(0, 22, (3 << octave, 4 << octave)) for octave in range(8))
        layers = [cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC) for noise in noises]
        frames.append(np.clip(120 + np.sum(layers, axis=0), 0, 255).astype(np.uint8))
    return frames


def take_turns(sides: list[Callable[[], Pass]], rounds: int) -> list[tuple[float, Pass]]:
    """For each side, the mean over the frames of their least milliseconds, and its last pass."""
    turns = [[side() for side in sides] for _ in range(rounds)]
    results = []
    for passes in zip(*turns, strict=True):
        least = (min(micros for micros, _ in frame) for frame in zip(*passes, strict=True))
        results.append((statistics.mean(least) / 1000, passes[-1]))
    return results


def difference(ours: Pass, theirs: Pass) -> float:
    """The greatest relative difference between two passes' values."""
    pairs = [(a[name], b[name]) for (_, a), (_, b) in zip(ours, theirs, strict=True) for name in b]
    errors = (abs(a - b) / max(abs(a), abs(b)) for a, b in pairs if a != b)
    return max((math.inf if math.isnan(error) else error for error in errors), default=0.0)


def compare(
    ours: Ours, rules: Path, frames: list[Frame], folder: Path, options: argparse.Namespace
) -> bool:
    """Prints one row of the table, and says whether it meets the requirements."""
    height, width = frames[0].shape
    # Every feature of these pairs can be followed, which is the most work.
    pairs = np.stack([eye for left in frames for eye in (left, np.roll(left, -width // 50, 1))])
    colour = np.stack([pairs] * 3, axis=-1)
    for name, data in (("mono", np.stack(frames)), ("pairs", pairs), ("rgb", colour)):
        data.tofile(folder / name)
    peers = [OpenCvRules(width, height, with_stats) for with_stats in (False, True)]
    sides: list[Callable[[], Pass]] = [
        # The first turn after OpenCV's is slower, whatever it runs, so it is not counted.
        partial(ours.run, "kernels", folder / "mono", frames[0]),
        partial(ours.run, rules, folder / "mono", frames[0]),
        partial(ours.run, "kernels", folder / "mono", frames[0]),
        partial(ours.run, "default", folder / "pairs", frames[0]),
        partial(ours.run, "default", folder / "rgb", colour[0]),
        *(partial(opencv_pass, peer, frames) for peer in peers),
    ]
    turns = take_turns(sides, max(options.rounds, 1))
    _, (five, values), (direct, same), (mono, _), (rgb, _), *opencv = turns
    peer = min(milliseconds for milliseconds, _ in opencv)
    others = [same, *(theirs for _, theirs in opencv)]
    if options.reference:
        command = [options.reference, folder / "mono", str(width), str(height)]
        others.append(answer(subprocess.check_output(command, text=True).splitlines()))
    error, overhead = max(difference(values, theirs) for theirs in others), five / direct - 1
    print(
        f"| {width}x{height} | {peer:.2f} | {five:.2f} | {peer / five:.1f}x | {error:.0e} "
        f"| {overhead:+.1%} | {mono:.2f} | {rgb:.2f} |",
        flush=True,
    )
    is_fast = peer / five > REQUIRED[width, height] and overhead <= OVERHEAD
    return error <= TOLERANCE and is_fast and (height > 720 or max(mono, rgb) <= PAIR)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-images", description=__doc__)
    parser.add_argument("--generated", action="store_true", help="ignore ../shared")
    parser.add_argument("--rounds", type=int, default=15, help="turns that each side gets")
    parser.add_argument("--reference", type=Path, help="a program whose values must agree too")
    options = parser.parse_args()

    rules, pictures = SHARED / "papers/visal-fig2.visal", SHARED / "data/frames"
    shared = not options.generated and rules.is_file() and pictures.is_dir()
    if not shared:
        rules = ROOT / "crates/languages/rules/benches/five.visal"
    cv2.setNumThreads(1)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    source = "recorded" if shared else "generated"
    print(f"{rules.name} on {source} pictures; OpenCV {cv2.__version__}, IPP {cv2.ipp.useIPP()}")
    print("| Size | OpenCV | Ours | Speed | Difference | Over kernels | Pair mono8 | Pair rgb8 |")
    print("|---" * 8 + "|")

    ours, met = Ours(), True
    with ours.process, tempfile.TemporaryDirectory() as folder:
        for size in REQUIRED:
            frames = recorded(pictures, size) if shared else generated(size)
            met &= compare(ours, rules, frames, Path(folder), options)
    if not met:
        print("The values disagree, or a required speed was missed.", file=sys.stderr)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
