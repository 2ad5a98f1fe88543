"""Stands in for `ros2 launch PACKAGE NAME [name:=value]...`: starts the nodes and respawns them."""

import asyncio
import contextlib
import signal
import sys

import launch_file
from launch_file import LaunchError, Node

BAD_INPUT = 2
SECONDS_TO_EXIT = 5.0


def say(text: str) -> None:
    # A closed terminal must not keep the nodes from being stopped.
    with contextlib.suppress(OSError):
        print(text, file=sys.stderr, flush=True)


class Launch:
    def __init__(self) -> None:
        self.running: set[asyncio.subprocess.Process] = set()
        self.stopping = asyncio.Event()
        self.status = 0

    async def run(self, nodes: list[Node]) -> int:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self.stop, number)
        await asyncio.gather(*map(self.keep_running, nodes))
        return self.status

    async def keep_running(self, node: Node) -> None:
        while not self.stopping.is_set():
            process = await asyncio.create_subprocess_exec(*node.command, env=node.environment)
            self.running.add(process)
            say(f"[{node.name}] started with pid {process.pid}")
            if self.stopping.is_set():
                process.terminate()
            status = await process.wait()
            self.running.remove(process)
            say(f"[{node.name}] ended with status {status}")
            if status == BAD_INPUT:
                self.status = BAD_INPUT
                self.stop(signal.SIGTERM)
            if node.respawn_delay is None:
                return
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), node.respawn_delay)

    def stop(self, number: int) -> None:
        self.stopping.set()
        self.send(number)
        self.send(signal.SIGCONT)
        asyncio.get_running_loop().call_later(SECONDS_TO_EXIT, self.send, signal.SIGKILL)

    def send(self, number: int) -> None:
        for process in self.running:
            with contextlib.suppress(ProcessLookupError):
                process.send_signal(number)


def parse(words: list[str]) -> dict[str, str]:
    arguments = {}
    for word in words:
        name, _, value = word.partition(":=")
        if not name or not value:
            raise LaunchError(f"{word!r} is not of the form name:=value")
        arguments[name] = value
    return arguments


def main() -> int:
    package, name, *words = sys.argv[1:]
    try:
        nodes = launch_file.read(package, name, parse(words))
    except LaunchError as error:
        say(f"error: {error}")
        return BAD_INPUT
    return asyncio.run(Launch().run(nodes))


if __name__ == "__main__":
    sys.exit(main())
