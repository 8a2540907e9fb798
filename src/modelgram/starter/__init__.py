"""Gets a user started: a first spec for their data, or our examples.

A first spec is made in four steps: `reading` samples the rows, `outputs` finds what a model wrote among the columns,
`proposal` chooses the outcome and the score or what to ask about them, and `writing` turns that into YAML.
"""

import os
import re
from pathlib import Path

from ..grammar.errors import SpecError, listing, quoted
from ..grammar.spec.schema import schema_text
from .proposal import propose
from .reading import read_sample
from .sample import tidy
from .writing import SCHEMA, spec_text


def write_starter(data: str, out: Path | None) -> str:
    """Writes the spec, and the schema that it links beside it. Returns what to tell the user."""
    stem = Path(data).name.partition(".")[0]
    out = out or Path(re.sub(r"[^\w -]+", "", stem) or "report").with_suffix(".yaml")
    if os.path.lexists(out):
        raise SpecError(f"{quoted(out)} exists already. Name another file with `--out`.")
    columns = tidy(read_sample(data))
    proposal = propose(columns)
    # From a folder that is a link, `..` leads to the parent of the real folder.
    path = Path(os.path.relpath(data, out.parent.resolve())).as_posix()
    _create(out, spec_text(stem or "Report", path, proposal, columns).encode())

    if proposal.complete:
        message = f"Wrote {out}. Next: modelgram build {out}"
    else:
        message = f"Wrote {out}. Fill in what its comments ask, then run: modelgram build {out}"
    schema, content = out.parent / SCHEMA, schema_text().encode()
    if _holds_something_else(schema, content):
        return f"{message}\nKept {schema}, which differs from the schema that `modelgram schema` prints."
    if not schema.exists():
        _create(schema, content)
    return message


def copy_examples(folder: Path) -> None:
    root = Path(__file__).parents[1] / "specs"
    paths = [path for path in sorted(root.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    copies = {folder / path.relative_to(root): path.read_bytes() for path in paths}
    if taken := [path for path, content in copies.items() if _holds_something_else(path, content)]:
        raise SpecError(f"this would overwrite {listing(taken, 5)}. Choose another folder.")
    for path, content in copies.items():
        if not path.exists():
            _create(path, content)


def _holds_something_else(path: Path, content: bytes) -> bool:
    try:
        return os.path.lexists(path) and path.read_bytes() != content
    except OSError:
        return True


def _create(path: Path, content: bytes) -> None:
    """Writes a new file, and never over an old one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(content)
    except OSError as error:
        raise SpecError(f"cannot write {quoted(error.filename or path)}: {error.strerror}.") from None
