"""Times every command at three sizes. Fails if time or memory grows faster than the job."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from bench_images import ROOT
from bench_replay import SAFETY, Run, run
from command_inputs import Workshop
from command_jobs import JOBS, Job

# The most growth for ten times the job. Sorting and the caches account for what is over 10.
GROWTH = 15
# Seconds under which a time is mostly the clock's step and the process's start.
SHORTEST = 0.05


def measure(job: Job, size: int, safety: Path, folder: Path) -> Run:
    folder.mkdir()
    workshop = Workshop(safety, folder)
    command = [safety, *job.command.split(), *job.prepare(workshop, size)]
    return run(list(map(str, command)), job.statuses, workshop.stdin)


def row(job: Job, safety: Path, scratch: Path) -> bool:
    """Prints a job's figures, and says whether they grow slowly enough."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        sizes = (*job.sizes, 10 * job.sizes[-1]) if job.sizes else (1,)
        runs = [measure(job, size, safety, Path(name) / str(size)) for size in sizes]
    cells = [f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in runs]
    if not job.sizes:
        print(f"| `{job.command}` | {job.unit} | {cells[0]} | | | |", flush=True)
        return True
    time = runs[2].seconds / max(runs[1].seconds, SHORTEST)
    memory = runs[2].megabytes / runs[1].megabytes
    counts = "; ".join(f"{size:,}" for size in sizes)
    growth = f"{time:.1f}x, {memory:.1f}x"
    print(f"| `{job.command}` | {counts} {job.unit} | {' | '.join(cells)} | {growth} |", flush=True)
    return max(time, memory) <= GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench-commands", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a pattern for the command and its job")
    parser.add_argument("--safety", type=Path, default=SAFETY, help="another build of the command")
    options = parser.parse_args()
    safety = options.safety.resolve()

    listed = re.findall(r"^  ([a-z]\w+)  ", run([str(safety), "--help"]).output, re.MULTILINE)
    if untimed := set(listed) - {job.command.split()[0] for job in JOBS} - {"help"}:
        sys.exit(f"no job times {', '.join(sorted(untimed))}")
    jobs = [job for job in JOBS if re.search(options.only, f"{job.command} {job.unit}")]
    if not jobs:
        parser.error(f"no job matches {options.only!r}")
    print("| Command | Job | Small | Large | Ten times that | Growth |\n" + "|---" * 6 + "|")
    failed = [job for job in jobs if not row(job, safety, ROOT / "target")]
    for job in failed:
        print(f"{job.command} grows faster than its {job.unit}.", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
