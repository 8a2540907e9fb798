"""Fills templates from a plot's results: titles, subtitles, footnotes and the caption's sentences."""

import re
from dataclasses import dataclass
from typing import Any

from ..common import words
from ..stats.metric import format_of
from ..study.split import MODEL, Factor
from ..study.study import Study
from .compute import GroupKey, Piece, Stacked, group_name
from .vocabulary import COMMON, NEUTRAL_WORDS

_BRIEF_LETTERS = 280
_MOST_SENTENCES = 8
_MOST_REPEATED = 4
_MOST_IN_A_SUBTITLE = 5


@dataclass(frozen=True)
class Wording:
    stacks: list[Stacked]
    """Where two stats give a value of one name, the first one's is taken, so that the text agrees with the table."""
    study: Study

    def of(self, stacked: Stacked) -> "Wording":
        """With this stat's values first."""
        return Wording([stacked, *(other for other in self.stacks if other is not stacked)], self.study)

    def _value(self, name: str, piece: Piece) -> Any:
        for stacked in self.stacks:
            if name in stacked.stat.values:
                match = stacked.piece_for(piece.key)
                if match and match.result and name in match.result.values:
                    return match.result.values[name]
        return piece.value(name)

    def _format(self, name: str, piece: Piece) -> words.Format:
        col = next((stacked.stat.values[name] for stacked in self.stacks if name in stacked.stat.values), None)
        return format_of(piece.group, col or COMMON[name])

    def fill(self, template: str, piece: Piece) -> str | None:
        """None where one of its values is undefined."""
        values = {name: self._value(name, piece) for name, _ in words.fields(template)}
        return words.fill(template, values, lambda name: self._format(name, piece))

    def _pieces(self, template: str) -> list[Piece]:
        """The groups that a template speaks of: those of the first stat that gives one of its values."""
        names = {name for name, _ in words.fields(template)}
        return next((s for s in self.stacks if names & s.stat.values.keys()), self.stacks[0]).pieces

    def short(self, template: str) -> str:
        """One text for all the groups, as a title or an axis needs."""
        pieces = self._pieces(template)
        values = {name: self._of_all(name, style, pieces) for name, style in words.fields(template)}
        return words.fill(template, values, lambda _: "text") or ""

    def _of_all(self, name: str, style: Any, pieces: list[Piece]) -> str | None:
        """A value in words. Where groups differ, numbers become their range, and words give way to neutral ones."""
        found = {value: piece for piece in pieces if not words.is_undefined(value := self._value(name, piece))}
        if not found:
            return None
        if any(isinstance(value, str) for value in found):
            return NEUTRAL_WORDS[name] if len(found) > 1 and name in NEUTRAL_WORDS else " / ".join(found)
        ends = (words.show(end, style or self._format(name, found[end])) for end in (min(found), max(found)))
        return " to ".join(dict.fromkeys(ends))

    def _variants(self, template: str, briefly: bool = False) -> dict[str, str]:
        """Text that may differ by group, under the name of just so much of the key as makes it differ."""
        filled = [(piece.key, self.fill(template, piece)) for piece in self._pieces(template)]
        factors = list(filled[0][0]) if filled else []
        for factor in reversed(factors):
            rest = [other for other in factors if other != factor]
            if _is_told_by(rest, filled):
                factors = rest
        if any(name == "model" for name, _ in words.fields(template)) and factors == [MODEL]:
            return {"": " ".join(dict.fromkeys(text for _, text in filled if text))}
        fields = [factor for factor in factors if factor != MODEL]
        if briefly and len(fields) == 1 and all(re.search(r"[^\W\d]", key[fields[0]]) for key, _ in filled):
            # The legend or the strips say which field these are the levels of.
            return {", ".join(key[factor] for factor in factors): text for key, text in filled if text}
        return {group_name({f: key[f] for f in factors}, self.study): text for key, text in filled if text}

    def caption(self, template: str) -> str:
        """A sentence for each group; among many, the range of its one number, or an example."""
        template = self._what_can_be_said(template)
        found = self._variants(template)
        pieces = [piece for piece in self._pieces(template) if self.fill(template, piece)]
        varying = {name for name, _ in words.fields(template) if len({self._value(name, p) for p in pieces}) > 1}
        is_one_number = len(varying) == 1 and not isinstance(self._value(next(iter(varying)), pieces[0]), str)
        if len(found) > _MOST_REPEATED and is_one_number and len(found) != len(self.study.models):
            return f"Across {len(found):,} groups: {self.short(template)}"
        if len(found) <= _MOST_SENTENCES:
            return " ".join(f"{name}: {text}" if name else text for name, text in found.items())
        example = max(pieces, key=lambda piece: piece.group.total["n"][0])
        name = group_name(
            {f: level for f, level in example.key.items() if f != MODEL or self.study.several}, self.study
        )
        return f"Each group is measured on its own rows. For example, {name}: {self.fill(template, example)}"

    def _what_can_be_said(self, template: str) -> str:
        """The template without the later sentences that are undefined for every group."""
        first, *later = re.split(r"(?<=\.) (?=[A-Z])", template)
        return " ".join([first, *(sentence for sentence in later if self._variants(sentence))])

    def subtitle(self, template: str, is_small: bool) -> str:
        """Its parts lie between semicolons. Those that differ by group are gathered under each group's name."""
        # Past so many, they would crowd out the figure. The caption and the table still have them.
        most = 1 if is_small else _MOST_IN_A_SUBTITLE
        gathered: dict[str, list[str]] = {"": []}
        for part in template.split("; "):
            found = self._variants(part, briefly=True)
            is_brief = part == template and sum(map(len, [*found, *found.values()])) <= _BRIEF_LETTERS
            if len(found) <= max(most, len(self.study.models)) or (is_brief and not is_small):
                for name, text in found.items():
                    gathered.setdefault(name, []).append(text.removesuffix(".") if name else text)
        shared = gathered.pop("")
        return "; ".join([*shared, *(f"{name}: {', '.join(own)}" for name, own in gathered.items())])


def _is_told_by(factors: list[Factor], filled: list[tuple[GroupKey, str | None]]) -> bool:
    """Whether groups that agree in these factors have the same text."""
    seen: dict[tuple[str, ...], str | None] = {}
    return all(seen.setdefault(tuple(key[factor] for factor in factors), text) == text for key, text in filled)
