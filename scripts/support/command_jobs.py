"""What each command is timed on. A job takes a size, makes its inputs and gives the arguments."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench_images import ROOT
from command_inputs import PERIOD, Tree, Workshop, drive, profiles, ring, robot, specs, zones

Arguments = list[str | int | Path]
EXAMPLES, LAB = ROOT / "config/examples", ROOT / "config/lab"
VGA = (640, 480)
CAMERA = {"eyes": {"left": "/left/image_raw", "right": "/right/image_raw", "rate": 10}}


@dataclass
class Job:
    command: str
    unit: str
    # Small and large; none for a command that has no input.
    sizes: tuple[int, ...]
    prepare: Callable[[Workshop, int], Arguments]
    statuses: tuple[int, ...] = (0,)


def nav2(shop: Workshop, count: int) -> Arguments:
    shapes = {
        f"Zone{index}": {"type": "polygon", "points": str(ring(8, 1 + index / count))}
        | {"action_type": "stop"}
        for index in range(count)
    }
    scan = {"observation_sources": ["scan"], "scan": {"type": "scan", "topic": "/scan"}}
    parameters = {"polygons": list(shapes)} | shapes | scan
    return [shop.file("nav2.yaml", {"collision_monitor": {"ros__parameters": parameters}})]


def stops(shop: Workshop, count: int) -> Path:
    return shop.simulated(drive(4 + PERIOD * count, people=count), robot())


def labelled(shop: Workshop, count: int) -> Arguments:
    bag, labels = stops(shop, count), shop.folder / "labels.yaml"
    shop.run("replay", bag, "--write-expect", labels)
    return [labels, bag]


def injected(shop: Workshop, count: int) -> Arguments:
    kinds = ["drop", "delay", "freeze", "corrupt", "blind-sector", "obstacle"]
    faults = [f"--inject={kinds[n % 6]}:lidar0@{PERIOD * n + 4}" for n in range(count)]
    return [*faults, shop.simulated(drive(4 + PERIOD * count), robot())]


def merged(shop: Workshop, bags: int) -> Arguments:
    shop.run("replay", shop.fleet(bags), "-o", shop.folder / "run")
    return [shop.folder / "out", shop.folder / "run"]


def forest(shop: Workshop, trees: int) -> Arguments:
    side = math.isqrt(trees) + 1
    places = ([2 * (n % side - side // 2), 4 * (n // side - side // 2) + 2] for n in range(trees))
    world = [{"post": {"at": at, "radius": 0.1}} for at in places]
    return [shop.scenario(drive(20) | {"world": world}, robot())]


def surveyed(shop: Workshop, metres: int) -> Arguments:
    """A route with a point every 5 cm, and a post beside it every metre."""
    points = [[n / 20, round(math.sin(n / 100), 3)] for n in range(20 * metres)]
    posts = [{"post": {"at": [n, 2.5], "radius": 0.1}} for n in range(metres)]
    story = {"duration": metres, "driver": [{"forward": 1, "follow": points}], "world": posts}
    return [shop.scenario(story, robot())]


def rules(shop: Workshop, count: int) -> Arguments:
    head = "input Camera eye;\nImage small = shrink(source = luma(eye.image), size = 160);\n"
    rule = "rule r{} {{ case patch(source = small, left = {}).mean {{ ]5, inf[ yield ok; }} }}\n"
    text = head + "".join(rule.format(index, index / count / 2) for index in range(count))
    return [shop.file("many.visal", text), shop.pictures(20, VGA, ".png")]


def table(shop: Workshop, rows: int, columns: int = 2) -> Path:
    """As a German spreadsheet saves it."""
    cells = ";".join(["0,5"] * (columns - 1))
    lines = (f"{row / 100:.2f};{math.sin(row / 50):.4f};{cells}" for row in range(rows))
    names = ";".join(f"s{column}" for column in range(columns))
    return shop.file("trace.csv", f"time;{names}\r\n" + "\r\n".join(lines).replace(".", ","))


def formula(terms: int) -> str:
    """A balanced tree of conjunctions."""
    if terms == 1:
        return "(s0>0 -> F[0,9s](s0<0))"
    return f"({formula(terms // 2)} & {formula(terms - terms // 2)})"


def program(shop: Workshop, nodes: int) -> Path:
    node = (
        "let node ramp{0} (x) =\n  let rec v = min (max (x, 0.), (0. fby v) + {0}.5) in\n"
        "  assert v >= 0.;\n  v\n"
    )
    return shop.file("ramps.zls", "\n".join(map(node.format, range(nodes))))


def chain(shop: Workshop, streams: int) -> Arguments:
    lines = "".join(f"  let v{n + 1} = 0. fby (v{n} + 1.) in\n" for n in range(streams))
    return [shop.file("chain.zls", f"let node chain () =\n  let v0 = 1. in\n{lines}  v{streams}\n")]


def message(shop: Workshop, length: int) -> Arguments:
    shop.stdin = "a5" * length
    return ["--profile", 7, "--data-id", 1, "-"]


def route(shop: Workshop, waypoints: int, obstacles: int = 0) -> Arguments:
    """Up and down rows of 10 m, with trees beside the first."""
    corners = ", ".join(f"({10 * ((n + 1) // 2 % 2)}, {3 * (n // 2)})" for n in range(waypoints))
    trees = "".join(f"obstacle ({n / 50}, -2) radius 0.1\n" for n in range(obstacles))
    text = (
        f'config "{shop.file("robot.yaml", robot())}"\nwaypoints {corners}\n{trees}'
        f"slip (0.001, 0.001)\ncorridor 1\nwithin 0.5\ndeadline {20 * waypoints}\nprobability 0.9\n"
    )
    return [shop.file("rows.mission", text)]


def configured(shop: Workshop, config: Tree) -> Arguments:
    return [shop.file("robot.yaml", config)]


def driven(shop: Workshop, config: Tree, seconds: int = 40) -> Arguments:
    return [shop.simulated(drive(seconds), config)]


def out(shop: Workshop) -> Path:
    return shop.folder / "out"


JOBS = [
    Job("demo -o", "its story", (), lambda s, _: [out(s)]),
    Job("init", "seconds", (5, 30), lambda s, n: driven(s, robot(cameras=CAMERA), n)),
    Job("init", "topics", (2, 300), lambda s, n: [s.recorded(6, others=n)]),
    Job("init", "Nav2 polygons", (1, 100), nav2),
    Job("check -c", "corners", (4, 25), lambda s, n: configured(s, robot(corners=n))),
    Job("check -c", "profiles", (1, 200), lambda s, n: configured(s, robot(profiles=profiles(n)))),
    Job("replay", "seconds with stereo", (5, 30), lambda s, n: driven(s, robot(cameras=CAMERA), n)),
    Job("replay", "topics", (2, 300), lambda s, n: [s.recorded(6, others=n)]),
    Job("replay", "seconds of 720p JPEG", (1, 4), lambda s, n: [s.recorded(n, cameras=1)]),
    Job("replay", "lidars", (1, 2), lambda s, n: driven(s, robot(lidars=n))),
    Job("replay", "corners", (4, 25), lambda s, n: driven(s, robot(corners=n))),
    Job("replay", "zones", (1, 6), lambda s, n: driven(s, robot(zones=zones(n)))),
    Job("replay", "formulas", (1, 50), lambda s, n: driven(s, robot(specs=specs(n)))),
    Job("replay -o", "stops", (1, 10), lambda s, n: [out(s), stops(s, n)]),
    Job("replay --expect", "labels", (1, 10), labelled),
    Job("replay", "injected faults", (1, 6), injected),
    Job("replay -o", "bags", (2, 10), lambda s, n: [out(s), s.fleet(n)]),
    Job("merge -o", "bags", (2, 10), merged),
    Job("sim", "trees", (10, 1000), forest),
    Job("sim", "metres of route", (5, 100), surveyed),
    Job("sim -o", "seconds", (5, 30), lambda s, n: [out(s), s.scenario(drive(n), robot())]),
    Job("sim --campaign", "scenarios", (2, 20), lambda _, n: [n]),
    Job("falsify --budget", "runs", (2, 10), lambda _, n: [n, LAB / "approach.yaml"]),
    Job("lab --runs", "runs", (1, 4), lambda _, n: [n]),
    Job("lab train --generations", "generations", (1, 10), lambda s, n: [n, "-o", out(s)]),
    Job("images", "VGA PNGs", (1, 100), lambda s, n: [s.pictures(n, VGA, ".png")]),
    Job("images", "rows of 8 JPEGs", (48, 800), lambda s, n: [s.pictures(8, (2000, n), ".jpg")]),
    Job("images --rules", "rules", (1, 6), rules),
    Job(
        "calibrate images --healthy",
        "VGA JPEGs",
        (10, 50),
        lambda s, n: [s.pictures(n, VGA, ".jpg")],
    ),
    Job("calibrate braking", "stops", (2, 30), lambda s, n: [s.recorded(PERIOD * n)]),
    Job("stl", "rows", (100, 100_000), lambda s, n: [f"G{formula(2)}", table(s, n)], (0, 1)),
    Job("stl", "columns", (2, 500), lambda s, n: [formula(1), table(s, 2000, n)]),
    Job("stl", "terms", (1, 30), lambda s, n: [formula(n), table(s, 20_000)]),
    Job("trace --steps", "steps", (10, 100_000), lambda _, n: [n, EXAMPLES / "brake.zls"]),
    Job("trace --steps 1000", "streams", (1, 500), chain),
    Job("verify", "nodes", (1, 5), lambda s, n: [program(s, n)]),
    Job("verify -c", "profiles", (1, 6), lambda s, n: configured(s, robot(profiles=profiles(n)))),
    Job("e2e protect", "bytes", (64, 400_000), message),
    Job("mission", "waypoints", (2, 100), route),
    Job("mission", "obstacles", (1, 100), lambda s, n: route(s, 10, n)),
    Job("mission --runs", "runs", (1, 5), lambda _, n: [n, EXAMPLES / "rows.mission"], (0, 3)),
]
