"""Whether a model's scores are on the outcome's own scale, or only rank."""

from dataclasses import dataclass

from ..common.words import apart, exact
from ..engines import sql
from ..engines.engine import one_row
from ..errors import SpecError, quoted
from ..read.column import Column
from ..read.columns import Columns
from .census import Range
from .scores import Entry
from .targets import Formula

_ROUNDING = 1e-6
_ROUNDED_CLASS = 0.005
"""How much too high each rounded class score in a sum may be."""
_NEAR = 0.05


@dataclass(frozen=True)
class ScoreRange:
    columns: Columns
    stored: dict[str, Column]
    """The column behind each stored score's alias."""
    ranges: dict[str, Range]
    ceiling: float | None
    """The outcome's, if it has one."""
    notes: list[str]

    def is_calibrated(self, entry: Entry, formulas: list[Formula]) -> bool:
        options = entry.options
        low, high = min(self.ranges[f.sql].low for f in formulas), max(self.ranges[f.sql].high for f in formulas)
        parts = max(formula.parts for formula in formulas)
        slack = _ROUNDING + (_ROUNDED_CLASS * parts if parts > 1 else 0)
        fits = self.ceiling is None or (low >= -_ROUNDING and high <= self.ceiling + slack)
        if options.scale == "probability" and options.reversed:
            why = "`scale: probability` needs the event's probability, but a `reversed` score is not one."
            raise SpecError(why, *entry.at, "scale")
        if not fits and not options.reversed and options.scale != "rank":
            finding, remedy = self._explained(entry, formulas, low, high)
            if options.scale == "probability":
                why = f"`scale: probability` needs the event's probability, but {finding}. {remedy}"
                raise SpecError(why.strip(), *entry.at, "scale")
            self.notes.append(f"{finding}, so it is taken as a ranking and not as a probability. {remedy}".strip())
        return fits and not options.reversed and options.scale != "rank"

    def _explained(self, entry: Entry, formulas: list[Formula], low: float, high: float) -> tuple[str, str]:
        """What keeps the scores from being probabilities, and the remedy that fits, if one does."""
        shown_low, shown_high, *_ = apart([low, high, 0, 1])
        span = f"{quoted(entry.name)} runs from {shown_low} to {shown_high}"
        furthest = high if high - 1 > -low else low
        ends = {formula.sql: self.ranges[formula.sql] for formula in formulas}
        column = self.stored.get(next(name for name, own in ends.items() if furthest in (own.low, own.high)))
        if column is None or low > 1:
            return span, _as_percentages(low, high)
        outside = f"{column.number} NOT BETWEEN 0 AND 1"
        counts = {"n": f"count({column.value})", "outside": sql.count_if(outside)}
        counts |= {"least": f"min(CASE WHEN {outside} THEN {column.number} END)"}
        counts |= {"most": f"max(CASE WHEN {outside} THEN {column.number} END)"}
        seen = one_row(self.columns.engine, sql.select(counts, self.columns.relation, self.columns.where))
        is_code = seen["least"] == seen["most"] and furthest.is_integer()
        is_near = low >= -_NEAR and high <= 1 + _NEAR
        if not is_code and not is_near and seen["outside"] > max(1, seen["n"] / 20):
            return span, _as_percentages(low, high)
        row, _ = self.columns.row_of("1", f"{column.number} = {sql.number(furthest)}")
        finding = f"{quoted(column.name)} is {exact(furthest)} in {row}"
        if seen["outside"] > 1:
            finding += f", and outside 0 to 1 in {seen['outside']:,} rows in all"
        if is_near:
            return finding, "If that is rounding, clip it under `data.columns`, as in `least(greatest(score, 0), 1)`."
        if is_code:
            return finding, f"If that is a code for a missing score, add `read: {{missing: [{exact(furthest)}]}}`."
        return finding, "Mend it if the score is a probability, or leave the row out with `where`."


def _as_percentages(low: float, high: float) -> str:
    if low >= 0 and 1 + _NEAR < high <= 100:
        return "If these are percentages, divide them by 100 under `data.columns`."
    return ""
