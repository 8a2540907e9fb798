"""The one error that a user's mistake raises."""

import difflib
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import ModuleType

Location = tuple[str | int, ...]
"""A path of keys and list positions into a spec."""


@dataclass(frozen=True)
class Problem:
    message: str
    at: Location = ()
    place: str = ""
    """`file:line:column`, once `at` has been looked up in the spec's text."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class SpecError(Exception):
    """The spec, the data, the model or the output folder is wrong. `problems` holds every fault found."""

    def __init__(self, problems: str | Iterable[Problem], *at: str | int) -> None:
        self.problems = [Problem(problems, at)] if isinstance(problems, str) else list(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Problems(list[Problem]):
    """Gathers faults, so that one run reports them all."""

    def add(self, message: str, *at: str | int) -> None:
        self.append(Problem(message, at))

    @contextmanager
    def gather(self, *at: str | int) -> Iterator[None]:
        """Keep what the block raises, placed at `at` unless it has a place of its own."""
        try:
            yield
        except SpecError as error:
            self.extend(replace(problem, at=problem.at or at) for problem in error.problems)

    def check(self) -> None:
        if self:
            raise SpecError(self)


def quoted(text: object, most: int = 80) -> str:
    shown = str(text)
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in shown[:most]) + ("…" if shown[most:] else "")
    return f"`{shown}`"


def listing(items: Iterable[object], most: int = 30) -> str:
    names = list(items)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def choices(found: object, valid: Iterable[str], intro: str = "Choose from") -> str:
    """The end of an error message: the nearest spelling, then everything that is allowed."""
    by_folded = {name.casefold(): name for name in valid}
    near = difflib.get_close_matches(str(found).casefold()[:200], list(by_folded)[:2000], n=1, cutoff=0.6)
    hint = f"Did you mean {quoted(by_folded[near[0]])}? " if near else ""
    return f"{hint}{intro} {listing(by_folded.values()) or 'none'}."


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:400]


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a library that belongs to an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SpecError(
            f"{purpose} needs {quoted(module.partition('.')[0])}, which could not be imported ({first_line(error)}). "
            f'In a clone of modelgram, run: pip install ".[{extra}]"'
        ) from None
