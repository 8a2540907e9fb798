"""Fills templates from a plot's results: titles, subtitles, footnotes and the caption's sentences."""

import re
from dataclasses import dataclass
from typing import Any

from ..common import words
from ..errors import quoted
from ..stats.metric import format_of
from ..stats.metrics import estimate
from ..study.split import EVENT, MODEL, Factor
from ..study.study import Study
from .compute import GroupKey, Piece, Stacked, group_name
from .vocabulary import NEUTRAL_WORDS, common_col, metric_behind

_BRIEF_LETTERS = 280
_MOST_SENTENCES = 8
_MOST_REPEATED = 4
_MOST_IN_A_SUBTITLE = 5
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_ACROSS = re.compile(r"Across [\d,]+ groups: ")
_FIELD = r"\{\w+(?::\w+)?\}"
_QUANTITY = re.compile(rf"(?<!\{{)({_FIELD}(?: to {_FIELD}| \{{or_beyond\}})?)")
"""A field, a range of two, or a threshold with its direction."""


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
        return format_of(piece.group, col or common_col(name))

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
        return self._shared(template, self._pieces(template))

    def _shared(self, template: str, pieces: list[Piece]) -> str:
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

    def _distinct(self, texts: list[tuple[Piece, str | None]], briefly: bool, in_prose: bool) -> dict[str, str]:
        """Each group's text, under the name of just so much of its key as makes the text differ."""
        filled = [(piece.key, text) for piece, text in texts]
        factors = list(filled[0][0]) if filled else []
        for factor in reversed(factors):
            rest = [other for other in factors if other != factor]
            if _is_told_by(rest, filled):
                factors = rest
        fields = [factor for factor in factors if factor != MODEL]
        # The legend or the strips say which field these are the levels of.
        is_bare = briefly and len(fields) == 1 and all(re.search(r"[^\W\d]", key[fields[0]]) for key, _ in filled)
        return {self._name(piece, factors, is_bare, in_prose): text for piece, text in texts if text}

    def _name(self, piece: Piece, factors: list[Factor], is_bare: bool, in_prose: bool) -> str:
        names = []
        for factor in factors:
            level = piece.key[factor]
            if in_prose and factor.role == "outcome" and EVENT not in piece.key:
                names.append(piece.value("events_noun") if level == piece.group.target.label else "the rest")
            else:
                names.append(level if is_bare else group_name({factor: level}, self.study))
        return ", ".join(names)

    def _variants(self, template: str) -> dict[str, str]:
        """A subtitle's text, which may differ by group."""
        texts = [(piece, self.fill(template, piece)) for piece in self._pieces(template)]
        return _without_named_models(template, self._distinct(texts, briefly=True, in_prose=False), self.study)

    def caption(self, template: str) -> str:
        """Blank where its first sentence is undefined. A later one is left out for the groups where it is."""
        first, *later = _SENTENCE_END.split(template)
        if not self._speakers(first):
            return ""
        sentences = [first, *filter(self._speakers, later)]
        said: list[str] = []
        while sentences and (text := self._for_all_groups(sentences[0])):
            # Ranges over the same groups need to be introduced only once.
            opening = _ACROSS.match(text)
            said.append(text.removeprefix(opening[0]) if opening and opening[0] in "".join(said) else text)
            del sentences[0]
        if sentences:
            said.append(self._group_by_group(sentences))
        return " ".join(said)

    def _speakers(self, template: str) -> list[Piece]:
        """The groups for which all of a template's values are defined."""
        return [piece for piece in self._pieces(template) if self.fill(template, piece)]

    def _for_all_groups(self, sentence: str) -> str | None:
        """The sentence said once, if the groups agree in it or differ in just one quantity."""
        texts = [(piece, self.fill(sentence, piece)) for piece in self._pieces(sentence)]
        if len({text for _, text in texts}) == 1:
            return texts[0][1]
        speakers, parts = self._speakers(sentence), _QUANTITY.split(sentence)
        differing = [part for part in parts if self._differs(part, speakers)]
        if len(differing) != 1 or not self._is_quantity(differing[0], speakers[0]):
            return None
        (quantity,) = differing
        own = [(piece, self.fill(quantity, piece) if text else None) for piece, text in texts]
        found = self._distinct(own, briefly=True, in_prose=True)
        if len(found) <= max(_MOST_REPEATED, len(self.study.models)):
            listed = words.series((f"{text} ({name})" for name, text in found.items()), len(found))
            return "".join(listed if part == quantity else self._shared(part, speakers) for part in parts)
        if len(words.fields(quantity)) == 1:
            return f"Across {len(found):,} groups: {self._shared(sentence, speakers)}"
        return None

    def _differs(self, part: str, pieces: list[Piece]) -> bool:
        """Words that have a neutral form do not count."""
        if all(name in NEUTRAL_WORDS for name, _ in words.fields(part)):
            return False
        return len({self.fill(part, piece) for piece in pieces}) > 1

    def _is_quantity(self, part: str, piece: Piece) -> bool:
        return bool(_QUANTITY.fullmatch(part)) and not isinstance(self._value(words.fields(part)[0][0], piece), str)

    def _group_by_group(self, sentences: list[str]) -> str:
        """Each group's sentences after its name; among many, an example."""
        template = " ".join(sentences)
        texts: list[tuple[Piece, str | None]] = [
            (piece, " ".join(filter(None, (self.fill(sentence, piece) for sentence in sentences))))
            for piece in self._pieces(template)
        ]
        found = _without_named_models(template, self._distinct(texts, briefly=False, in_prose=True), self.study)
        sharers: dict[str, list[str]] = {}
        for name, text in found.items():
            sharers.setdefault(text, []).append(name)
        if len(sharers) <= _MOST_SENTENCES:
            return " ".join(_after_names(names, text) for text, names in sharers.items())
        example, own = max(
            ((piece, text) for piece, text in texts if text), key=lambda pair: pair[0].group.total["n"][0]
        )
        factors = [factor for factor in example.key if factor != MODEL or self.study.several]
        name = self._name(example, factors, is_bare=False, in_prose=True)
        return f"Each group is measured on its own rows. For example, {name}: {own}"

    def why_blank(self, template: str) -> str:
        """Why the first sentence of a caption has no value in any group."""
        first = _SENTENCE_END.split(template)[0]
        pieces = self._pieces(first)
        if not pieces:
            return " ".join(self.stacks[0].notes)
        reasons = []
        for piece in pieces:
            name = group_name({factor: level for factor, level in piece.key.items() if factor != MODEL}, self.study)
            lacking = [own for own, _ in words.fields(first) if words.is_undefined(self._value(own, piece))]
            reasons.append((name, [self._reason(own, piece) for own in lacking[:1]]))
        return " ".join(words.attributed(reasons))

    def _reason(self, name: str, piece: Piece) -> str:
        """Why one value is undefined."""
        if (metric := metric_behind(name)) and not any(name in stacked.stat.values for stacked in self.stacks):
            _, notes = estimate(piece.group, metric)
            if notes:
                return notes[-1]
        if not piece.result:
            return piece.reason
        # A stat that lacks only some of its values says why in its notes, among those on sampling, ties and so on.
        reasons = [note for note in piece.result.notes if "undefined" in note]
        return " ".join(reasons) or f"The value of {quoted(name)} is undefined here."

    def subtitle(self, template: str) -> str:
        """Its parts lie between semicolons. Those that differ by group are gathered under each group's name."""
        gathered: dict[str, list[str]] = {"": []}
        for part in template.split("; "):
            found = self._variants(part)
            is_brief = part == template and sum(map(len, [*found, *found.values()])) <= _BRIEF_LETTERS
            # Past so many, they would crowd out the figure. The caption and the table still have them.
            if len(found) <= max(_MOST_IN_A_SUBTITLE, len(self.study.models)) or is_brief:
                for name, text in found.items():
                    gathered.setdefault(name, []).append(text.removesuffix(".") if name else text)
        shared = gathered.pop("")
        return "; ".join([*shared, *(f"{name}: {', '.join(own)}" for name, own in gathered.items())])


def _without_named_models(template: str, found: dict[str, str], study: Study) -> dict[str, str]:
    """Text that names its own model needs no name in front."""
    if any(name == "model" for name, _ in words.fields(template)) and found and found.keys() <= study.models.keys():
        return {"": " ".join(dict.fromkeys(found.values()))}
    return found


def _after_names(names: list[str], text: str) -> str:
    if names == [""]:
        return text
    if len(names) > 1:
        names = [f"({name})" if "," in name else name for name in names]
    return f"{words.series(names)}: {text}"


def _is_told_by(factors: list[Factor], filled: list[tuple[GroupKey, str | None]]) -> bool:
    """Whether groups that agree in these factors have the same text."""
    seen: dict[tuple[str, ...], str | None] = {}
    return all(seen.setdefault(tuple(key[factor] for factor in factors), text) == text for key, text in filled)
