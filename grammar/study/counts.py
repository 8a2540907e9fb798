"""Tables in which a row stands for many: `count`, `out_of`, and such a table under the wrong key."""

from ..common.spelling import fold, words_of
from ..common.words import exact, plural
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
_IF_SINGLE = " If each row really is one case, add `cluster: []`."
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
                "there. Give that column as `exposure` if a case can have several events, or as `count` if it says how "
                "many cases had the row's outcome.",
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
    if not cases or not says_count(cases) or spec.cluster is not None:
        return False
    return _holds_rates(rows, amount, "w") if spec.weight else _holds_events(rows, amount, "w", slack="0")


def _holds_rates(rows: Relation, rate: str, cases: str) -> bool:
    # A rate may have been rounded to four decimals.
    return _holds_events(rows, f"{cases} * {rate}", cases, slack=f"0.00005 * {cases}")


def _holds_events(rows: Relation, events: str, cases: str, slack: str) -> bool:
    """Whether a short table has whole numbers of cases, and among them whole numbers of events."""
    if rows.rows > _LONGEST_GRADE_TABLE:
        return False
    is_whole = f"{cases} = floor({cases}) AND abs({events} - round({events})) <= {slack} + 1e-9"
    fitting = sql.count_if(f"{is_whole} AND {events} BETWEEN 0 AND {cases}")
    found = one_row(rows.engine, sql.select({"fitting": fitting, "most": f"max({cases})"}, rows.name))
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


def refuse_misread_tally(study: Study, rows: Relation) -> None:
    """A tally under the wrong key gives plausible numbers that are wrong. `rows` are as the file has them."""
    spec, outcome = study.spec, study.outcome
    if not spec.outcome or rows.rows > _LONGEST_TALLY:
        return
    y, is_settled = study.targets[0].outcome, spec.cluster is not None or spec.is_counted or study.equal_weights
    if spec.out_of and _is_by_outcome(study, rows, EVENTS, COPIES):
        raise _offer_of_count(spec.out_of, "out_of", "", ("outcome", "out_of"))
    # A tally by further fields has no row for an empty cell, so its pairs are uneven. Its name then settles it.
    evenly = not says_count(spec.weight or "")
    if spec.weight and outcome.has_events and not is_settled and _is_by_outcome(study, rows, y, "w", evenly):
        raise _offer_of_count(spec.weight, "weight", _IF_SINGLE, ("weight",))
    if spec.exposure and says_count(spec.exposure) and not is_settled and _is_by_outcome(study, rows, y, "w"):
        raise _offer_of_count(spec.exposure, "exposure", _IF_SINGLE, ("exposure",))
    if spec.count and not (outcome.has_events or spec.outcome.type or spec.exposure) and _holds_rates(rows, y, COPIES):
        rate, cases = spec.outcome.column, spec.count
        raise SpecError(
            f"`count` says that all of a row's cases had the same outcome, and {quoted(rate)} looks like a rate of "
            f"events among them. Make `events: round({rate} * {cases})` under `data.columns`, and write `outcome: "
            f"{{column: events, out_of: {cases}}}`. If each case really had that value, add `type: continuous`.",
            "count",
        )


def _is_by_outcome(study: Study, rows: Relation, outcome: str, cases: str, evenly: bool = True) -> bool:
    """Whether the outcome is 0 or 1, the cases are whole, and most scores are on rows of both outcomes."""
    is_odd = f"{cases} <> floor({cases}) OR {outcome} NOT IN (0, 1)"
    sums = {"n": "count(*)", "hits": f"sum({outcome})", "odd": sql.count_if(is_odd), "most": f"max({cases})"}
    scores = f"{sql.select(sums, rows.name)} GROUP BY {', '.join(study.targets[0].scores.values())}"
    # With several classes, a score is on one row of its own class and one of each other.
    paired = f"2 * hits = n OR (hits = 1 AND n > 1 AND n <= {len(study.targets)})"
    if not evenly:
        paired = "hits > 0 AND hits < n"
    totals = {"scores": "count(*)", "paired": sql.count_if(paired), "odd": "sum(odd)", "most": "max(most)"}
    found = one_row(rows.engine, sql.select(totals, f"({scores})"))
    return bool(not found["odd"] and found["most"] > 1 and found["paired"] >= max(2, found["scores"] / 2))


def _offer_of_count(column: str, key: str, otherwise: str, at: Location) -> SpecError:
    return SpecError(
        f"{quoted(column)} holds whole numbers, and most scores are on rows of both outcomes, so this is "
        f"a table of counts. Write `count` in place of `{key}`.{otherwise}",
        *at,
    )


def refuse_uncounted_reference(study: Study, columns: Columns, rows: Relation) -> None:
    """A reference is often kept as a row for each grade, with its number of cases, beside data that has a row each."""
    own = set(map(fold, study.column_names))
    counts = [name for name in columns.names if says_count(name) and fold(name) not in own]
    if counts and not rows.counted and rows.rows <= _LONGEST_GRADE_TABLE:
        name = counts[0]
        raise SpecError(
            f"the reference has {plural(rows.rows, 'row')} and a column {quoted(name)} that the data lacks, so it "
            f"looks like a table of counts. Add `count: {name}` to the spec, `columns: {{{name}: 1}}` to its `data`, "
            "and `columns: {}` to the reference. If that column counts no cases, add just the second."
        )
