"""YAML text to plain values, remembering where each was typed.

Every scalar stays the text that was typed, so `no`, `007` and `1:30` mean themselves; the schema turns text into
numbers and booleans only where it expects them.
"""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from .. import limits
from ..errors import Location, Problem, SpecError, first_line, quoted

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    line: int = 0
    column: int = 0
    file: str = ""
    folder: str = ""
    """The way from the spec's folder to that of the file, which is where a path that it holds starts."""
    used_at: str = ""
    """For a part of a recipe, the place that calls for the recipe."""

    @property
    def place(self) -> str:
        """Blank for a value that was given in Python."""
        return f"{self.file}:{self.line}:{self.column}" if self.line else ""

    @property
    def entries(self) -> "dict[str, Node]":
        """None, unless it is a map."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """One value may stand wherever a list is taken."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def trail(self, at: Location) -> "list[tuple[Node, str | int, Node]]":
        """(parent, key, child) for each step of `at` that the text has; shorthand leaves some steps out."""
        steps: list[tuple[Node, str | int, Node]] = []
        node = self
        for part in at:
            if isinstance(node.value, dict) and part not in node.value and len(node.value) == 1:
                ((kind, options),) = node.value.items()
                if isinstance(options.value, dict) and part in options.value:
                    steps.append((node, kind, options))
                    node = options
            if isinstance(node.value, dict) and part in node.value:
                child = node.value[str(part)]
            elif isinstance(node.value, list) and isinstance(part, int) and part < len(node.value):
                child = node.value[part]
            else:
                continue
            steps.append((node, part, child))
            node = child
        return steps


@dataclass(frozen=True)
class Extended:
    """A file that a spec extends."""

    path: str
    """From the spec's folder."""
    sha256: str


@dataclass
class Document:
    root: Node
    name: str
    text: str
    problems: list[Problem] = field(default_factory=list)
    extended: list[Extended] = field(default_factory=list)
    """The files that are already merged into `root`."""
    notes: list[str] = field(default_factory=list)

    def inherited(self, key: str) -> set[str]:
        """The entries under a key that stand only in files which the spec extends."""
        entries = self.root.entries[key].entries if key in self.root.entries else {}
        return {name for name, node in entries.items() if node.file not in ("", self.name)}

    def place(self, problem: Problem) -> Problem:
        if problem.place:
            return problem
        trail = self.root.trail(problem.at)
        node = trail[-1][2] if trail else self.root
        if node.line:
            is_inherited = node.file != self.name and not node.used_at
            message = (
                f"{problem.message} {quoted(self.name, 300)} extends this file." if is_inherited else problem.message
            )
            return problem_at(node, message, problem.at)
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for _, key, _ in trail)
        return replace(problem, place=self.name + path)


def problem_at(node: Node, message: str, at: Location = ()) -> Problem:
    """For a value that was given in Python, `at` is left to name the place."""
    return Problem(f"{message} The recipe is used at {node.used_at}." if node.used_at else message, at, node.place)


def read(path: Path) -> Document:
    return from_bytes(content_of(path), str(path))


def content_of(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.SPEC_BYTES:
            raise SpecError(f"{path}: a spec may hold {limits.SPEC_BYTES:,} bytes at most. Is this a data file?")
        return path.read_bytes()
    except OSError as error:
        raise SpecError(f"{path}: cannot read the spec: {error.strerror}.") from None


def from_bytes(content: bytes, name: str, folder: str = "") -> Document:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise SpecError(f"{name}: a spec must be text in UTF-8. Save it again with that encoding.") from None
    return parse(text, name, folder)


def parse(text: str, name: str, folder: str = "") -> Document:
    builder = _Builder(name, folder)
    try:
        root = builder.document(text)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        typed = [*text.split("\n"), ""][line]
        cause = (
            "YAML is indented with spaces, and this line has a tab. Replace it with spaces."
            if "\t" in typed[: len(typed) - len(typed.lstrip())]
            else f"this is not valid YAML: {error.problem}. Text that holds `: ` or ` #`, or starts with a symbol "
            "such as `{`, `*` or `%`, needs quotes."
        )
        raise SpecError([Problem(cause, place=f"{name}:{line + 1}:{column + 1}")]) from None
    except yaml.YAMLError as error:
        raise SpecError(f"{name}: this is not valid YAML: {first_line(error)}") from None
    return Document(root, name, text, builder.problems)


def from_mapping(spec: Mapping[str, Any]) -> Document:
    """A spec given in Python, read as if it had been typed."""
    budget = iter(range(limits.SPEC_VALUES))

    def convert(value: Any, depth: int) -> Node:
        if depth > limits.SPEC_DEPTH or next(budget, None) is None:
            raise SpecError(f"a spec may hold {limits.SPEC_VALUES:,} values, nested {limits.SPEC_DEPTH} deep, at most.")
        if isinstance(value, Mapping):
            return Node({scalar(key): convert(item, depth + 1) for key, item in value.items()})
        if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
            return Node([convert(item, depth + 1) for item in value])
        return Node(None if value is None else scalar(value))

    def scalar(value: Any) -> str:
        if hasattr(value, "columns") or hasattr(value, "predict") or callable(value):
            raise SpecError(
                f"found {quoted(type(value).__name__)} where a plain value is taken. A table may be the `data`, a "
                "`reference` or a `join`, and a fitted model may be `model` or one of `models`."
            )
        return str(value).lower() if isinstance(value, bool) else str(value)

    root = convert(spec, 0)
    return Document(root, "spec", to_yaml(root.plain()))


class _Dumper(yaml.SafeDumper):
    """Quotes only what this reader would take for something else."""

    yaml_implicit_resolvers = {
        first: [rule for rule in rules if rule[0].endswith((":null", ":merge"))]
        for first, rules in yaml.SafeDumper.yaml_implicit_resolvers.items()
    }


def to_yaml(values: Any) -> str:
    def typed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: typed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [typed(item) for item in value]
        if value is None:
            return None
        return str(value).lower() if isinstance(value, bool) else str(value)

    return yaml.dump(
        typed(values), Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=110
    )


class _Builder:
    """Builds nodes from the parser's events, so that limits apply before anything large exists."""

    def __init__(self, name: str, folder: str) -> None:
        self.name, self.folder = name, folder
        self.problems: list[Problem] = []
        self.anchors: dict[str, Node] = {}
        self.count = 0

    def document(self, text: str) -> Node:
        self.events = yaml.parse(text, Loader=_Loader)
        roots = [self.node(next(self.events), 0) for e in self.events if isinstance(e, yaml.DocumentStartEvent)]
        roots = [root for root in roots if root.value is not None] or [Node(None, 1, 1, self.name)]
        if len(roots) > 1:
            raise SpecError([problem_at(roots[1], "a spec is one YAML document, and a second starts here.")])
        return roots[0]

    def spend(self, node: Node, depth: int) -> None:
        self.count += 1
        if depth > limits.SPEC_DEPTH:
            raise SpecError([problem_at(node, f"a spec may nest {limits.SPEC_DEPTH} deep at most.")])
        if self.count > limits.SPEC_VALUES:
            limit = f"a spec may hold {limits.SPEC_VALUES:,} values at most, with its aliases expanded."
            raise SpecError([problem_at(node, limit)])

    def copy(self, node: Node, depth: int) -> Node:
        self.spend(node, depth)
        if isinstance(node.value, dict):
            return replace(node, value={key: self.copy(item, depth + 1) for key, item in node.value.items()})
        if isinstance(node.value, list):
            return replace(node, value=[self.copy(item, depth + 1) for item in node.value])
        return replace(node)

    def node(self, event: Any, depth: int) -> Node:
        node = Node(None, event.start_mark.line + 1, event.start_mark.column + 1, self.name, self.folder)
        self.spend(node, depth)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                alias = f"no anchor {quoted(event.anchor)} ends before here. If this is text, put it in quotes."
                raise SpecError([problem_at(node, alias)])
            return self.copy(self.anchors[event.anchor], depth)
        if event.tag and not event.tag.endswith(":str"):
            self.problems.append(problem_at(node, f"a spec is plain data, without tags such as {quoted(event.tag)}."))
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            node.value = None if empty else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = self.children(depth)
        else:
            children = self.children(depth)
            node.value = self.mapping(children[::2], children[1::2])
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def children(self, depth: int) -> list[Node]:
        nodes = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            nodes.append(self.node(event, depth + 1))
        return nodes

    def mapping(self, keys: list[Node], values: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in zip(keys, values, strict=True):
            if not isinstance(key.value, str):
                self.problems.append(problem_at(key, "a key must be text. If this is text, put it in quotes."))
            elif key.value in own:
                repeat = f"the key {quoted(key.value)} is repeated; it is also on line {own[key.value].line}. Keep one."
                self.problems.append(problem_at(key, repeat))
            elif key.value == "<<":
                for source in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(source.value, dict):
                        merged = source.value | merged
                    else:
                        self.problems.append(problem_at(key, "`<<` takes an alias of a mapping."))
            else:
                own[key.value] = replace(value, line=key.line, column=key.column)
        return merged | own
