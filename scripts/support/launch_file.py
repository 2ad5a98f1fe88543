"""Reads the part of ROS 2's launch XML that this project uses, and refuses the rest."""

import ast
import os
import re
import shlex
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

INNERMOST_SUBSTITUTION = re.compile(r"\$\(((?:(?!\$\()[^)])*)\)")


class LaunchError(Exception):
    """The launch file or its arguments cannot be used."""


@dataclass
class Node:
    """A process to keep running."""

    name: str
    command: list[str]
    environment: dict[str, str]
    respawn_delay: float | None


@dataclass
class Scope:
    """What the elements so far have set."""

    variables: dict[str, str]
    namespace: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)


def read(package: str, name: str, arguments: dict[str, str]) -> list[Node]:
    """The nodes that an installed launch file starts for these arguments."""
    root = ET.parse(installed(f"share/{package}/launch/{name}")).getroot()
    declared = [argument.attrib["name"] for argument in root.iter("arg")]
    if unknown := sorted(arguments.keys() - set(declared)):
        raise LaunchError(f"unknown argument {unknown[0]}; there are {', '.join(declared)}")
    return list(visit(root, Scope(arguments)))


def installed(relative: str) -> Path:
    for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep):
        if (path := Path(prefix, relative)).is_file():
            return path
    raise LaunchError(f"{relative} is not installed")


def visit(parent: ET.Element, outer: Scope) -> Iterator[Node]:
    scope = replace(outer)
    for element in parent:
        attributes = {key: expand(text, scope) for key, text in element.attrib.items()}
        if not truth(attributes.pop("if", "true")) or truth(attributes.pop("unless", "false")):
            continue
        match element.tag, attributes:
            case "arg", {"name": name, "default": default}:
                scope.variables = {name: default} | scope.variables
            case "let", {"name": name, "value": value}:
                scope.variables = scope.variables | {name: value}
            case "set_env", {"name": name, "value": value}:
                scope.environment = scope.environment | {name: value}
            case "set_parameter", {"name": name, "value": value}:
                scope.parameters = scope.parameters | {name: value}
            case "push-ros-namespace", {"namespace": namespace}:
                scope.namespace = str(Path("/", scope.namespace, namespace))
            case "group", _:
                yield from visit(element, scope)
            case "node", {"pkg": package, "exec": name, **options} if len(element) == 0:
                yield node(package, name, options, scope)
            case _:
                raise LaunchError(f"this <{element.tag}> needs the real `ros2 launch`")


def node(package: str, name: str, options: dict[str, str], scope: Scope) -> Node:
    if unknown := sorted(options.keys() - {"output", "respawn", "respawn_delay"}):
        raise LaunchError(f"a node's `{unknown[0]}` needs the real `ros2 launch`")
    command = [str(installed(f"lib/{package}/{name}")), "--ros-args"]
    command += ["-r", f"__ns:={scope.namespace or '/'}"]
    for parameter, value in scope.parameters.items():
        command += ["-p", f"{parameter}:={value}"]
    respawn = truth(options.get("respawn", "false"))
    delay = float(options.get("respawn_delay", "0")) if respawn else None
    return Node(name, command, dict(os.environ) | scope.environment, delay)


def expand(text: str, scope: Scope) -> str:
    """Replaces substitutions from the inside out. Their results are not read as syntax again."""
    results: list[str] = []

    def restore(marked: str) -> str:
        return re.sub(r"\0(\d+)\0", lambda mark: results[int(mark[1])], marked)

    while found := INNERMOST_SUBSTITUTION.search(text):
        results.append(substitute([restore(word) for word in shlex.split(found[1])], scope))
        text = f"{text[: found.start()]}\0{len(results) - 1}\0{text[found.end() :]}"
    return restore(text)


def substitute(words: list[str], scope: Scope) -> str:
    match words:
        case ["var", name] if name in scope.variables:
            return scope.variables[name]
        case ["env", name, default]:
            return os.environ.get(name, default)
        case ["eval", expression]:
            return str(equality(expression))
    raise LaunchError(f"$({' '.join(words)}) needs the real `ros2 launch`")


def equality(expression: str) -> bool:
    try:
        match ast.parse(expression, mode="eval").body:
            case ast.Compare(ast.Constant(left), [ast.Eq()], [ast.Constant(right)]):
                return left == right
    except SyntaxError:
        pass
    raise LaunchError(f"cannot evaluate {expression}")


def truth(text: str) -> bool:
    if text.lower() not in ("true", "1", "false", "0"):
        raise LaunchError(f"{text!r} is neither true nor false")
    return text.lower() in ("true", "1")
