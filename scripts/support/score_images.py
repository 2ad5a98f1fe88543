"""Scores image rules through `safety images`: on healthy frames, and with faults put into them."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared/data"
MOST_BAD, MOST_WARN, LEAST_CAUGHT = 0.005, 0.03, 0.99

Frame: TypeAlias = NDArray[Any]
Json: TypeAlias = dict[str, Any]
Change: TypeAlias = Callable[[Frame], Frame]
rng = np.random.default_rng(0)


def tones(values: ArrayLike) -> Frame:
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def noisy(frame: Frame, sigma: float) -> Frame:
    return tones(frame + sigma * rng.standard_normal(frame.shape, np.float32))


def defocused(frame: Frame, share: float = 1 / 160) -> Frame:
    return np.asarray(cv2.GaussianBlur(frame, (0, 0), share * frame.shape[1]))


def covered(frame: Frame) -> Frame:
    """One of the four halves, behind a cover from black to light grey, with or without noise."""
    turns = int(rng.integers(4))
    turned = np.rot90(frame, turns).copy()
    half = turned[: len(turned) // 2]
    half[:] = noisy(np.full(half.shape, rng.choice([0, 10, 30, 60, 128, 180])), rng.choice([0, 2]))
    return np.ascontiguousarray(np.rot90(turned, -turns))


def mosaic(frame: Frame) -> Frame:
    """12 bits in 16, as RGGB."""
    raw = frame[..., 1].copy()
    raw[::2, ::2], raw[1::2, 1::2] = frame[::2, ::2, 2], frame[1::2, 1::2, 0]
    return raw.astype(np.uint16) * 16


def small(frame: Frame) -> Frame:
    return np.asarray(cv2.resize(frame, (320, 240), interpolation=cv2.INTER_AREA))


HEALTHY: dict[str, Change] = {
    "as recorded": lambda frame: frame,
    "at 320x240": small,
    "as a 12-bit mosaic": mosaic,
    "at a third of the light, with noise": lambda frame: noisy(frame / 3, 3),
}
FAULTS: dict[str, Change] = {
    "defocus, sigma width/160": defocused,
    "the same at 320x240, with noise": lambda frame: noisy(defocused(small(frame)), 2),
    "values times 1/16": lambda frame: tones(frame / 16),
    "values times 16": lambda frame: tones(frame * 16.0),
    "half covered": covered,
    "noise of 40": lambda frame: noisy(frame, 40),
}
# These have no target.
FURTHER: dict[str, Change] = {
    "motion over width/30": lambda frame: np.asarray(cv2.blur(frame, (frame.shape[1] // 30, 1))),
    "fog that leaves 15% of the light": lambda frame: tones(0.15 * frame + 0.85 * 210),
}


class Safety:
    """The command, and a folder for the frames that it is given."""

    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.scratch = binary, scratch

    def run(self, *arguments: object) -> Json:
        command = [*map(str, (self.binary, *arguments)), "--json"]
        return dict(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))

    def save(self, name: str, frames: Iterable[Frame]) -> Path:
        folder = self.scratch / name
        folder.mkdir(exist_ok=True)
        for old in folder.iterdir():
            old.unlink()
        for index, frame in enumerate(frames):
            cv2.imwrite(str(folder / f"{index:05}.pnm"), frame)
        return folder

    def judge(self, frames: Iterable[Frame], *options: object) -> list[Json]:
        return list(self.run("images", self.save("left", frames), *options)["frames"])


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".png", ".jpg"))


def read(file: Path) -> Frame:
    return np.asarray(cv2.imread(str(file)))


def complaints(frame: Json) -> list[str]:
    return [name for name, rule in frame["rules"].items() if rule["level"] in ("warn", "bad")]


def stereo(safety: Safety, folder: Path, results: dict[str, list[Json]]) -> None:
    """For a data set with a folder for each eye. It is rectified if it has projection matrices."""
    eyes = sorted(path for path in folder.iterdir() if path.is_dir())
    if len(eyes) != 2:
        return
    left, right = ([read(file) for file in pictures(eye)] for eye in eyes)

    def add(name: str, first: list[Frame], second: list[Frame]) -> None:
        frames = safety.judge(first, "--right", safety.save("right", second))
        # A fault has three frames to show.
        if name.startswith("fault"):
            windows = zip(frames, frames[1:], frames[2:], strict=False)
            frames = [max(three, key=lambda frame: frame["level"] != "ok") for three in windows]
        results.setdefault(name, []).extend(frames)

    add("healthy: stereo pairs", left, right)
    add("fault: a frozen eye", left, [right[0]] * len(right))
    add("further: one eye on both topics", left, left)
    if (folder / "calib.txt").exists():
        for rows in (-3, 3):
            shifted = [np.roll(frame, rows, axis=0) for frame in right]
            add("fault: one eye 3 pixels up or down", left, shifted)
        add("further: swapped eyes", right, left)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-images errors", description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="folders of healthy frames")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/safety")
    parser.add_argument("--rules", type=Path, help="for one eye, in place of the built-in rules")
    parser.add_argument("--every", type=int, default=1, help="take one frame in so many")
    parser.add_argument(
        "--refit", action="store_true", help="judge each set by rules calibrated on the others"
    )
    options = parser.parse_args()
    sets = options.sets or sorted(path for path in (DATA / "frames").iterdir() if path.is_dir())
    groups = {"healthy": HEALTHY, "fault": FAULTS, "further": FURTHER}

    results: dict[str, list[Json]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        safety = Safety(options.binary, Path(scratch))
        for index, folder in enumerate(sets):
            rules = ["--rules", options.rules] if options.rules else []
            if options.refit:
                others = [other for other in sets if other != folder]
                samples = [read(file) for other in others for file in pictures(other)[::20]]
                faulty = safety.save("faulty", (f(s) for s in samples for f in FAULTS.values()))
                out = Path(scratch) / f"fit{index}"
                fit = ["--healthy", *others, "--faulty", faulty, "-o", out, *rules]
                rules = ["--rules", safety.run("calibrate", "images", *fit)["file"]]
            frames = [read(file) for file in pictures(folder)[:: options.every]]
            for group, changes in groups.items():
                for name, change in changes.items():
                    judged = safety.judge(map(change, frames), "--stills", *rules)
                    results.setdefault(f"{group}: {name}", []).extend(judged)
            stereo(safety, folder, results)

    print("| Frames | All | warn | bad | Rules |\n|---|---|---|---|---|")
    met = True
    for name, judged in sorted(
        results.items(), key=lambda row: [*groups].index(row[0].split(":")[0])
    ):
        warn, bad = (sum(frame["level"] == level for frame in judged) for level in ("warn", "bad"))
        named = Counter(rule for frame in judged for rule in complaints(frame)).most_common(4)
        print(f"| {name} | {len(judged)} | {warn} | {bad} |", *(f"{r} {n}" for r, n in named), "|")
        if name.startswith("healthy"):
            met &= bad <= MOST_BAD * len(judged) and warn <= MOST_WARN * len(judged)
        elif name.startswith("fault"):
            met &= warn + bad >= LEAST_CAUGHT * len(judged)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
