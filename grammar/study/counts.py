"""Tables in which a row stands for many: `count`, `out_of`, and a `weight` that should have been a `count`."""

from ..common.spelling import words_of
from ..common.words import exact
from ..engines import sql
from ..engines.engine import one_row
from ..engines.requests import COPIES, COUNT, Relation
from ..errors import Location, SpecError, quoted
from ..read.column import Column
from ..read.columns import Columns
from ..spec.root import Spec
from .study import Study

EVENTS = "events"
"""The column that holds how many of a row's cases are events, under `out_of`."""
_LONGEST_TALLY = 200_000
_MOST_COPIES = 1e15
_LONGEST_GRADE_TABLE = 1000
_CASES = {
    *("n", "count", "counts", "cnt", "freq", "frequency", "total", "size", "volume", "trials", "rows", "records"),
    *("cases", "observations", "loans", "accounts", "obligors", "borrowers", "customers", "clients", "policies"),
    *("applications", "contracts", "patients"),
}
_BESIDE_CASES = {"num", "number", "no", "nr", "of", "obs", "loan", "account", "obligor", "customer"}


def says_count(name: str) -> bool:
    """Whether a name is that of a count of cases, as `n_loans` is and `n_defaults` is not."""
    words = set(words_of(name))
    return bool(words & _CASES) and words <= _CASES | _BESIDE_CASES


def _count_columns(spec: Spec, columns: Columns) -> list[tuple[Column, Location]]:
    places: list[tuple[str | None, Location]] = [(spec.count, ("count",)), (spec.out_of, ("outcome", "out_of"))]
    return [(columns[name], at) for name, at in places if name]


def copies(spec: Spec, columns: Columns) -> str:
    """SQL for how many cases a row stands for."""
    return " * ".join(column.number for column, _ in _count_columns(spec, columns)) or COUNT


def columns_kept(spec: Spec, columns: Columns) -> dict[str, str]:
    kept = {COPIES: copies(spec, columns)}
    if spec.outcome and spec.out_of:
        times = columns[spec.count].number if spec.count else COUNT
        kept[EVENTS] = f"{times} * {columns[spec.outcome.column].number}"
    return kept


def require_counts(spec: Spec, columns: Columns) -> None:
    for column, at in _count_columns(spec, columns):
        remedy = "If these are weights, give the column as `weight`; if years or the like, as `exposure`."
        _require_whole(columns, column, at, remedy)


def require_events(spec: Spec, columns: Columns) -> None:
    if spec.outcome and spec.out_of:
        events, cases = columns[spec.outcome.column], columns[spec.out_of]
        remedy = "If it is a rate, make the count under `data.columns`, as in `{events: round(rate * cases)}`."
        _require_whole(columns, events, ("outcome",), remedy)
        row, value = columns.row_of(events.number, f"{events.number} > {cases.number}")
        if value is not None:
            raise SpecError(
                f"column {quoted(events.name)}, {row}: found {exact(value)}, which is more than {quoted(cases.name)} "
                "there. If a case can have several events, give that column as `exposure` and not as `out_of`.",
                "outcome",
                "out_of",
            )


def _require_whole(columns: Columns, column: Column, at: Location, remedy: str) -> None:
    number = column.number
    row, value = columns.row_of(number, f"({number} < 0 OR {number} > {_MOST_COPIES} OR {number} <> floor({number}))")
    if value is None:
        return
    if not 0 <= value <= _MOST_COPIES:
        remedy = "Mend it, or leave the row out with `where`."
    raise SpecError(
        f"column {quoted(column.name)}, {row}: found {quoted(f'{value:.12g}')}, and a count is a whole number from 0 "
        f"to 1e15. {remedy}",
        *at,
    )


def by_outcome(rows: Relation, kept: list[str], outcome: str) -> Relation:
    """Under `out_of`, each row becomes one for its events and one for the rest. `outcome` is the column of 0 and 1."""
    others = {name: name for name in kept if name not in (COPIES, EVENTS, outcome, "o")}
    sides = [
        sql.select(
            others | {outcome: f"CAST({y} AS TINYINT)", "o": sql.number(y), COPIES: copies}, rows.name, f"{copies} > 0"
        )
        for y, copies in ((1, EVENTS), (0, f"{COPIES} - {EVENTS}"))
    ]
    return Relation(rows.engine, rows.engine.define(" UNION ALL ".join(sides)), 2 * rows.rows, counted=True)


def counts_events(spec: Spec, rows: Relation, amount: str) -> bool:
    """Whether a short table has, as its weight or exposure, numbers of cases; and as its outcome, events among them."""
    cases = spec.weight or spec.exposure
    if not cases or not says_count(cases) or spec.cluster is not None or rows.rows > _LONGEST_GRADE_TABLE:
        return False
    events = f"w * {amount}" if spec.weight else amount
    # A rate may have been rounded to four decimals.
    slack = "0.00005 * w" if spec.weight else "0"
    fits = f"w = floor(w) AND {events} BETWEEN 0 AND w AND abs({events} - round({events})) <= {slack} + 1e-9"
    found = one_row(rows.engine, sql.select({"fitting": sql.count_if(fits), "most": "max(w)"}, rows.name))
    return bool(found["fitting"] == rows.rows and found["most"] > 1)


def advice_on_events(spec: Spec) -> str:
    outcome, cases = quoted(spec.outcome_column), quoted(spec.weight or spec.exposure)
    if spec.weight:
        return (
            f"{outcome} is taken as a rate of events among {cases} cases, with Poisson intervals. For AUC and binomial "
            f"intervals, make the number of events the outcome, and give {cases} as its `out_of`."
        )
    return (
        f"{outcome} is taken as a count of events among {cases} cases, with Poisson intervals. For AUC and binomial "
        f"intervals, give {cases} as the outcome's `out_of`."
    )


def refuse_tally_as_weights(study: Study, rows: Relation) -> None:
    """Weights say how much a row matters, and not how many it stands for, so a tally's intervals would be vast."""
    spec, target = study.spec, study.targets[0]
    is_settled = spec.cluster is not None or spec.is_counted or study.equal_weights
    if not spec.weight or is_settled or not study.outcome.has_events or rows.rows > _LONGEST_TALLY:
        return
    sums = {"n": "count(*)", "events": f"sum({target.outcome})", "fractions": sql.count_if("w <> floor(w)")}
    scores = f"{sql.select(sums, rows.name)} GROUP BY {', '.join(target.scores.values())}"
    # A tally by further fields has a score on as many rows of events as of the rest.
    paired = f"2 * events = n OR (events = 1 AND n > 1 AND n <= {len(study.targets)})"
    totals = {"scores": "count(*)", "paired": sql.count_if(paired), "fractions": "sum(fractions)"}
    found = one_row(rows.engine, sql.select(totals, f"({scores})"))
    if not found["fractions"] and found["paired"] >= max(2, found["scores"] / 2):
        raise SpecError(
            f"{quoted(spec.weight)} holds whole numbers, and each score is on as many rows of events as of the rest, "
            f"so this is a table of counts. Write `count` in place of `weight`. If each row really is one case, add "
            "`cluster: []`.",
            "weight",
        )
