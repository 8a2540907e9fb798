"""`extends`: lays a spec over the files that it names."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from .. import limits
from ..errors import Problem, SpecError, quoted
from . import document
from .cutting import FieldSpec
from .document import Document, Extended, Node, problem_at
from .options import walk
from .root import Model, ModelFile, ModelOptions, OutcomeSpec, Spec
from .source import Data, Join, TablePlace
from .theme import ThemeSpec

Keys = tuple[str, ...]
_SHORTHANDS: dict[Keys, str] = {
    ("data",): Data.shorthand,
    ("data", "join"): Join.shorthand,
    ("outcome",): OutcomeSpec.shorthand,
    ("model",): ModelFile.shorthand,
    ("models", "*"): Model.shorthand,
    ("fields", "*"): FieldSpec.shorthand,
    ("theme",): ThemeSpec.shorthand,
}
"""The key that a bare value stands for, so that `data: q3.csv` keeps the `where` that it inherits."""
_LISTS = ("diagnostics", "checks", "slices", "layers", "panels")
"""They are replaced even where their one entry is written as a map."""


def with_extended(spec: Document, base: Path) -> Document:
    """The spec over all that it extends. `base` is its folder."""
    files = _Files(base)
    files.gather(spec, "", [])
    root, notes = Node({}), []
    for own in files.in_order:
        # Each report needs a folder of its own.
        dropped = ("extends",) if own is spec else ("extends", "name")
        keys = {key: node for key, node in own.root.entries.items() if key not in dropped}
        if "checks" in keys and (earlier := root.entries.get("checks", Node(None))).items:
            old, new = (quoted(Path(name).name) for name in (earlier.file, own.name))
            notes.append(f"The `checks` of {old} are not run: those of {new} replace them.")
        root = laid_over(_without_other_models(root, keys), replace(own.root, value=keys))
    problems = [problem for own in files.in_order for problem in own.problems]
    return Document(root, spec.name, spec.text, problems, files.extended, notes)


def _without_other_models(under: Node, keys: dict[str, Node]) -> Node:
    """One model and several are two ways to say the same thing, so either replaces the other."""
    given = {key for key, node in keys.items() if node.value is not None}
    replaced = ["models"] if given & {"score", "model"} else []
    if "models" in given:
        replaced = ["model", *ModelOptions.model_fields]
    return replace(under, value={key: node for key, node in under.entries.items() if key not in replaced})


@dataclass
class _Files:
    """Each file comes once, after those that it extends, however many ways lead to it."""

    base: Path
    in_order: list[Document] = field(default_factory=list)
    extended: list[Extended] = field(default_factory=list)
    _seen: set[Path] = field(default_factory=set)
    _values: int = 0

    def gather(self, spec: Document, folder: str, chain: list[Path]) -> None:
        """`chain` holds the files that led to this one, itself among them."""
        if not isinstance(spec.root.value, dict):
            raise SpecError([spec.place(Problem("a spec holds keys such as `data`, `outcome` and `score`."))])
        for node in spec.root.entries.get("extends", Node(None)).items:
            if not isinstance(node.value, str):
                raise _refusal(spec, node, "`extends` takes the path of a YAML file, or a list of them.")
            path = _from_the_spec(node.value, folder)
            file = self.base / Path(path).expanduser()
            if not os.path.isfile(file):
                message = (
                    f"there is no file {quoted(node.value, 300)} to extend. A path starts at the file that holds it."
                )
                raise _refusal(spec, node, message)
            self._take(spec, node, path, file, chain)
        self.in_order.append(spec)

    def _take(self, spec: Document, node: Node, path: str, file: Path, chain: list[Path]) -> None:
        real = file.resolve()
        if real in chain:
            circle = " extends ".join(quoted(own.name) for own in [*chain[chain.index(real) :], real])
            raise _refusal(spec, node, f"files cannot extend each other in a circle: {circle}. Remove one `extends`.")
        if real in self._seen:
            return
        self._seen.add(real)
        content, folder = document.content_of(file), PurePosixPath(path).parent.as_posix()
        other = document.from_bytes(content, os.path.normpath(file), folder)
        self._values += _count(other.root)
        if len(self._seen) > limits.SPEC_FILES or self._values > limits.SPEC_VALUES:
            most = f"{limits.SPEC_FILES} files, with {limits.SPEC_VALUES:,} values in all"
            raise _refusal(spec, node, f"a spec may extend {most}, at most.")
        self.gather(other, folder, [*chain, real])
        self.extended.append(Extended(path, hashlib.sha256(content).hexdigest()))


def _refusal(spec: Document, node: Node, message: str) -> SpecError:
    return SpecError([spec.place(problem_at(node, message, ("extends",)))])


def _count(node: Node) -> int:
    inner = node.value if isinstance(node.value, list) else node.entries.values()
    return 1 + sum(map(_count, inner))


def _from_the_spec(path: str, folder: str) -> str:
    if "://" in path or path.startswith("~") or os.path.isabs(path):
        return path
    return Path(folder, path).as_posix()


def laid_over(under: Node, over: Node, at: Keys = ()) -> Node:
    """Maps merge, all else is replaced, and `null` takes a key back."""
    if key := _SHORTHANDS.get(at) or _SHORTHANDS.get((*at[:-1], "*")):
        under, over = (replace(own, value={key: own}) if isinstance(own.value, str) else own for own in (under, over))
    if not isinstance(under.value, dict) or not isinstance(over.value, dict) or (at and at[-1] in _LISTS):
        return over
    if len(at) == 2 and at[0] == "recipes" and over.value.keys() - {"options", *under.value}:
        # It is built on another diagnostic, so it shares only its name.
        return over
    merged = dict(under.value)
    for name, node in over.value.items():
        # Among a recipe's options, `null` says that one is required.
        if name in merged and node.value is None and at[-1:] != ("options",):
            del merged[name]
        else:
            merged[name] = laid_over(merged[name], node, (*at, name)) if name in merged else node
    return replace(over, value=merged)


def move_paths(spec: Spec, text: Document) -> bool:
    """Rewrites each path that stands in another file, so that it starts at the spec. False if there is none."""
    moved = False
    for at, options in walk(spec) if text.extended else ():
        keys = ("path",) if isinstance(options, TablePlace) else ()
        for key in ("file", "function") if isinstance(options, Model | ModelFile) else keys:
            node = text.root.trail((*at, key))[-1][2] if getattr(options, key) else None
            if node and node.folder and isinstance(node.value, str):
                node.value, node.folder, moved = _from_the_spec(node.value, node.folder), "", True
    return moved


def shared_settings(paths: list[Path]) -> set[Path]:
    """Those of a folder's files that others extend, and that lack the data or the model to be reports themselves."""
    merged = {}
    for path in paths:
        # A faulty spec is reported when it is built.
        with suppress(SpecError):
            merged[path] = with_extended(document.read(path), path.parent)
    extended = {(path.parent / own.path).resolve() for path, spec in merged.items() for own in spec.extended}
    return {path for path, spec in merged.items() if path.resolve() in extended and not _is_whole(spec.root.entries)}


def _is_whole(keys: dict[str, Node]) -> bool:
    data = keys.get("data", Node(None))
    has_data = isinstance(data.value, str) or bool(data.entries.keys() & {"path", "table"})
    return has_data and bool(keys.keys() & {"score", "model", "models"})
