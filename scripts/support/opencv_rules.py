"""The ViSaL paper's five rules in OpenCV, as fast as we could make them: the benchmark's peer."""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Frame: TypeAlias = NDArray[np.uint8]

SAMPLES = 5000
CUTOFF = 0.1


def sample_places(pixels: int) -> NDArray[np.intp]:
    """The places that the rule language's randomSet draws, sorted for the cache's sake."""
    z = np.arange(1, SAMPLES + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    upper = (z ^ (z >> np.uint64(31))) >> np.uint64(32)
    return np.sort((upper * np.uint64(pixels)) >> np.uint64(32)).astype(np.intp)


def packed_gains(width: int, height: int) -> NDArray[np.float32]:
    """The filter in the layout of OpenCV's real-input DFT, for even sizes.

    A value that also stands for its mirror image carries a factor of the root of 2.
    """
    u = np.tile((np.arange(width) + 1) // 2, (height, 1))
    v = np.tile(np.minimum(np.arange(height), height - np.arange(height))[:, None], (1, width))
    v[:, [0, -1]] = ((np.arange(height) + 1) // 2)[:, None]
    fourth = ((u / width) ** 2 + (v / height) ** 2) ** 2
    copies = np.full((height, width), 2.0)
    copies[np.ix_([0, -1], [0, -1])] = 1.0
    return np.asarray(fourth / (fourth + CUTOFF**4) * np.sqrt(copies), dtype=np.float32)


class OpenCvRules:
    """Keeps every buffer and table between frames."""

    def __init__(self, width: int, height: int, with_stats: bool) -> None:
        self.with_stats = with_stats
        self.places = sample_places(width * height)
        self.samples = np.zeros(SAMPLES, np.uint8)
        self.gains = packed_gains(width, height)
        self.floats = np.empty((height, width), np.float32)
        self.spectrum = np.empty((height, width), np.float32)
        self.mask = np.empty((height, width), np.uint8)
        self.labels = np.empty(height * width, np.uint16)

    def run(self, frame: Frame) -> dict[str, float]:
        before, self.samples = self.samples, frame.ravel().take(self.places)
        bins = cv2.calcHist([frame], [0], None, [16], [0, 256])
        dark = self.largest(frame, 19, cv2.THRESH_BINARY_INV)
        bright = self.largest(frame, 245, cv2.THRESH_BINARY)
        return {
            "CH": int(np.count_nonzero(before != self.samples)) / SAMPLES,
            "FB": int(np.count_nonzero(bins > 100)) / 16,
            "BN": float(bins.max() - bins.min()) / frame.size,
            "FR": self.energy_ratio(frame),
            "CA": max(dark, bright) / frame.size,
        }

    def energy_ratio(self, frame: Frame) -> float:
        """Parseval's theorem gives both energies without an inverse transform."""
        np.copyto(self.floats, frame)
        cv2.dft(self.floats, self.spectrum)
        cv2.multiply(self.spectrum, self.gains, self.spectrum)
        before = cv2.norm(frame, cv2.NORM_L2SQR) * frame.size
        return float(cv2.norm(self.spectrum, cv2.NORM_L2SQR) / before)

    def largest(self, frame: Frame, tone: int, side: int) -> int:
        """Labels only the box around the pixels that pass, with 16-bit labels."""
        cv2.threshold(frame, tone, 255, side, self.mask)
        x, y, width, height = cv2.boundingRect(self.mask)
        if width == 0:
            return 0
        mask = self.mask[y : y + height, x : x + width]
        labels = self.labels[: width * height].reshape(height, width)
        if self.with_stats:
            stats = cv2.connectedComponentsWithStats(mask, labels, ltype=cv2.CV_16U)[2]
            return int(stats[1:, cv2.CC_STAT_AREA].max())
        count = cv2.connectedComponents(mask, labels, ltype=cv2.CV_16U)[0]
        return int(cv2.calcHist([labels], [0], mask, [count], [0, count]).max())
