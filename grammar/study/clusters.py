"""Which rows are not independent: the fields that a spec names under `cluster`, or else an identifier that repeats."""

from dataclasses import dataclass, replace

from ..common.spelling import fold, words_of
from ..common.words import percent, plural
from ..engines import sql
from ..engines.engine import one_row
from ..engines.requests import Key, Relation
from ..errors import SpecError, quoted
from ..read.field import Field
from ..spec.root import Spec

FEWEST_IDENTIFIED = 50
"""An identifier with fewer values, such as that of a product, names kinds of row and not units."""
_COUNTED_EXACTLY = 2_000_000
_NEARLY_UNIQUE = 0.9
_IDENTIFYING = {"id", "uuid", "guid", "identifier", "mrn", "usubjid", "subjid", "iid", "pid", "uid"}
_UNITS = {
    *("account", "acct", "applicant", "application", "borrower", "card", "case", "claim", "claimant", "client"),
    *("company", "contract", "counterparty", "cust", "customer", "employee", "facility", "firm", "household"),
    *("individual", "insured", "loan", "member", "mortgage", "obligor", "participant", "pat", "patient", "person"),
    *("pol", "policy", "policyholder", "respondent", "student", "subj", "subject", "subscriber", "user"),
}
_NUMBERINGS = ("id", "no", "nr", "nbr", "num", "number", "key", "ref", "sequencenumber", "seqno")
_COUNTING = {"n", "num", "number", "count", "has", "is"}


def is_identifier(name: str) -> bool:
    """By its name: `id`, `loan_id`, `CustomerID`, `id_loan`, `policy_no`, `subject`; not `paid` or `num_loans`."""
    words = [word for word in words_of(name) if not word.isdecimal()]
    if not words or words[0] in _COUNTING:
        return False
    if words[0] in _IDENTIFYING or words[-1] in _IDENTIFYING:
        return True
    if len(words) == 1 and words[0] in ("subject", "patient", "participant", "customer", "respondent", "person"):
        return True
    endings = {"".join(words[start:]) for start in range(len(words))}
    return any(
        ending.endswith(numbering) and ending.removesuffix(numbering) in _UNITS
        for ending in endings
        for numbering in _NUMBERINGS
    )


@dataclass(frozen=True)
class Cluster:
    field: Field
    key: Key
    """A number for each cluster."""
    count: int
    """How many there are; an estimate, in a very long table."""

    @property
    def is_private(self) -> bool:
        """Whether a cluster may be one person, as a month or a branch is not."""
        return self.field.kind != "date" and (self.count >= FEWEST_IDENTIFIED or is_identifier(self.field.name))


def crossed(first: Cluster, second: Cluster) -> Key:
    """A number for the rows that share both."""
    return Key(_hashed(first.key.sql, second.key.sql), identifies=True)


def _hashed(*values: str) -> str:
    return f"CAST(hash({', '.join(values)}) % {2**52} AS DOUBLE)"


@dataclass(frozen=True)
class _Values:
    """What a field holds."""

    field: Field
    distinct: int
    known: int
    """The rows in which it is not missing."""
    missing: int
    most: int
    """The rows of its commonest value."""


def candidates(spec: Spec, names: list[str]) -> list[str]:
    """Those of the columns that would make the clusters by default, if they repeat."""
    if spec.cluster is not None or not spec.outcome:
        return []
    return [name for name in names if is_identifier(name)]


@dataclass(frozen=True)
class Clustering:
    clusters: tuple[Cluster, ...]
    identifiers: frozenset[str]
    """The fields that name units and not kinds of row: the clusters', and any other identifier of many values."""
    relation: Relation
    """With a column that numbers each of the clusters."""
    notes: list[str]


def find_clusters(spec: Spec, rows: Relation, fields: dict[str, Field], others: list[str]) -> Clustering:
    """`others` are the columns that have no other role."""
    named = [
        _values(rows, fields[name])
        for name in others
        if name in fields and is_identifier(name) and spec.cluster != [name]
    ]
    identifiers = [own for own in named if own.distinct >= FEWEST_IDENTIFIED]
    if spec.cluster is None:
        chosen = _finest(identifiers, rows) if spec.outcome else []
    else:
        chosen = [_values(rows, fields[name]) for name in spec.cluster if name in fields]
        _refuse_unusable(spec, chosen, rows)
    columns = {f"cluster{position}": _numbered(own) for position, own in enumerate(chosen)}
    if columns:
        rows = replace(rows, name=rows.engine.define(sql.with_columns(columns, rows.name)))
    clusters = tuple(
        Cluster(own.field, Key(alias, identifies=True), own.distinct + own.missing)
        for alias, own in zip(columns, chosen, strict=True)
    )
    return Clustering(
        clusters, frozenset(own.field.name for own in [*identifiers, *chosen]), rows, _notes(spec, chosen)
    )


def _values(rows: Relation, field: Field) -> _Values:
    value = field.key.sql
    known = one_row(rows.engine, sql.select({"n": f"count({value})"}, rows.name))["n"]
    if known > _COUNTED_EXACTLY:
        # A hash picks one value in 64, with all its rows.
        distinct, sampled, most = _count(rows, value, f"hash({value}) % 64 = 0")
        if distinct > 1000:
            return _Values(field, known if distinct == sampled else 64 * distinct, known, rows.rows - known, most)
    distinct, _, most = _count(rows, value, "TRUE")
    return _Values(field, distinct, known, rows.rows - known, most)


def _count(rows: Relation, value: str, where: str) -> tuple[int, int, int]:
    """The distinct values, their rows, and the rows of the commonest."""
    sizes = sql.select({"n": "count(*)"}, rows.name, f"{value} IS NOT NULL AND {where}")
    totals = {"distinct_values": "count(*)", "known": "coalesce(sum(n), 0)", "most": "coalesce(max(n), 0)"}
    distinct, known, most = one_row(rows.engine, sql.select(totals, f"({sizes} GROUP BY {value})")).values()
    return int(distinct), int(known), int(most)


def coarseness(name: str, distinct: int, rows: int) -> tuple[bool, int, str]:
    """Sorts identifiers that repeat, the finest first. A row's own number with a stray duplicate comes last."""
    return distinct > _NEARLY_UNIQUE * rows, -distinct, name


def _finest(identifiers: list[_Values], rows: Relation) -> list[_Values]:
    repeating = [own for own in identifiers if own.distinct != own.known]
    if rows.counted:
        repeating = [own for own in repeating if not own.missing]
    return sorted(repeating, key=lambda own: coarseness(own.field.name, own.distinct, own.known))[:1]


def _refuse_unusable(spec: Spec, chosen: list[_Values], rows: Relation) -> None:
    if spec.cluster and not spec.outcome:
        raise SpecError("`cluster` shapes the intervals of the outcome, and there is no `outcome`.", "cluster")
    if len({own.field.key for own in chosen}) < len(chosen):
        raise SpecError(f"{quoted(chosen[0].field.name)} is given twice. Keep one.", "cluster")
    for own in chosen:
        name = quoted(own.field.name)
        if fold(own.field.name) == fold(spec.outcome_column or ""):
            raise SpecError(
                f"{name} is the outcome. Give the field that says whose row it is, such as an id.", "cluster"
            )
        if not own.known or own.distinct + own.missing < 2:
            raise SpecError(
                f"an interval takes two clusters or more, and {name} has {plural(own.distinct, 'value')}. Give a "
                "finer field, or `cluster: []`.",
                "cluster",
            )
        if own.missing and rows.counted:
            raise SpecError(
                f"{name} is missing in {plural(own.missing, 'row')}, and counted rows each need a cluster. Fill it "
                "in under `data.columns`, or leave those rows out with `where`.",
                "cluster",
            )


def _numbered(values: _Values) -> str:
    """A row that lacks the field is a cluster of its own."""
    key = values.field.key
    number = _hashed(key.sql) if key.text else key.sql
    if not values.missing:
        return number
    return f"CASE WHEN {key.sql} IS NULL THEN -5e15 - row_number() OVER () ELSE {number} END"


def in_words(clusters: tuple[Cluster, ...]) -> str:
    """What intervals assume, to follow `95% intervals, `."""
    if not clusters:
        return "assuming independent rows"
    return f"allowing for rows that share {' or '.join(cluster.field.label for cluster in clusters)}"


def _notes(spec: Spec, chosen: list[_Values]) -> list[str]:
    notes = []
    for own in chosen:
        name = quoted(own.field.name)
        if spec.cluster is None:
            notes.append(
                f"{name} repeats, so rows that share it are not taken as independent, and every interval and test "
                "allows for that. Set `cluster` to another field, or to `[]` if the rows are independent."
            )
        if own.most > own.known * max(0.05, 20 / own.distinct):
            notes.append(
                f"One value of {name} holds {percent(own.most / own.known)} of the rows, which widens every interval. "
                "If it stands for an unknown one, make it missing under `data.columns`, with `nullif`."
            )
    return notes
