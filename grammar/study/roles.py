"""Which columns a spec uses, and for what."""

from typing import NamedTuple

from ..common.spelling import fold
from ..errors import Location, SpecError, quoted
from ..read.column import Need, Use
from ..spec.cutting import CutOptions
from ..spec.options import ColumnName, Options, walk
from ..spec.root import Spec
from .scores import Entry


class Mention(NamedTuple):
    """A name in a spec, with its place."""

    name: str
    at: Location
    cutting: CutOptions


def named_in(spec: Spec) -> list[Use]:
    values = dict(walk(spec))
    uses = []
    for at, value in values.items():
        if isinstance(value, ColumnName):
            owner = next(values[at[:n]] for n in range(len(at) - 1, -1, -1) if isinstance(values[at[:n]], Options))
            need: Need
            is_score = at[0] == "score" or (at[0] == "models" and at[2] == "score")
            if is_score or at[0] in ("weight", "exposure", "count") or (at[0] == "outcome" and spec.out_of):
                need = "number"
            elif at[0] == "cluster":
                need = "lenient"
            elif getattr(owner, "period", None) and "by" in at[-2:]:
                need = "date"
            elif isinstance(owner, CutOptions):
                need = _need(owner.only(CutOptions).over(spec.field_spec(value)))
            else:
                need = "any" if at[0] == "outcome" else _need(spec.field_spec(value))
            uses.append(Use(value, need, at))
    return uses


def mapped_in(spec: Spec, mapped: list[Mention], names: list[str]) -> list[Use]:
    """A name that is none of the data's is reported later, with all that it could have been."""
    known = set(map(fold, names))
    return [Use(name, _need(own.over(spec.field_spec(name))), at) for name, at, own in mapped if fold(name) in known]


def _need(options: CutOptions) -> Need:
    if options.period:
        return "date"
    return "lenient" if options.kind == "categorical" else "any"


def wants_every_field(spec: Spec) -> bool:
    return any(getattr(value, "wants_every_field", False) for _, value in walk(spec))


def takes_by_position(entry: Entry, columns: list[str]) -> bool:
    """Hands these columns to a model that knows only how many inputs it has, if they are as many."""
    scorer = entry.scorer
    if not scorer or scorer.features or entry.options.features or scorer.width != len(columns) or not columns:
        return False
    scorer.rename(columns)
    return True


def model_inputs(entry: Entry, names: list[str], others: list[str]) -> list[Use]:
    """Finds a model's features among the data's `names`. A function that lists none is handed the `others`."""
    if not (scorer := entry.scorer):
        return []
    features = scorer.features or [str(name) for name in entry.options.features or ()]
    if not features and not scorer.takes_all:
        message = f"the model {quoted(entry.name)} does not name its inputs. List them in order, as `features: [...]`."
        raise SpecError(message if entry.data_is_file else f"{message} In one line, pass `inputs=[...]`.", *scorer.at)
    if scorer.width and len(features) != scorer.width:
        raise scorer.fault(f"takes {scorer.width} inputs, but `features` lists {len(features)}.")
    scorer.takes_all = not features
    # LightGBM stores a name with its spaces turned to underscores.
    unspaced = {name.replace(" ", "_"): name for name in names} | {name: name for name in names}
    scorer.rename([unspaced.get(name, name) for name in features] or others)
    uses = []
    for name in scorer.features:
        is_label = scorer.needs_spelling(name)
        need: Need = "lenient" if scorer.takes_all or is_label else "any"
        uses.append(Use(name, need, scorer.at, as_spelt=is_label, optional=scorer.takes_all))
    return uses


def wants_every_score(spec: Spec) -> bool:
    """Whether a diagnostic also takes the rows that have no outcome."""
    return any(getattr(value, "uses_every_score", False) for _, value in walk(spec))
