"""Pieces of sentences, for the stats whose findings take different words from case to case."""

from ..common.words import show
from ..study.group import Group


def events_noun(group: Group) -> str:
    return group.outcome.words(group.target, several=len(group.study.targets) > 1)["events_noun"]


def share_noun(group: Group) -> str:
    """What shares are taken of."""
    spec = group.study.spec
    if spec.exposure:
        return spec.field_spec(spec.exposure).label or "exposure"
    return f"{spec.nouns.rows} (by {spec.label_of(spec.weight)})" if spec.weight else spec.nouns.rows


def or_beyond(group: Group) -> str:
    return "or less" if group.model.reversed else "or more"


def scores_from(group: Group, threshold: float) -> str:
    """What a threshold selects, such as `scores of 5% or more`."""
    return f"scores of {show(threshold, group.model.format)} {or_beyond(group)}"


def no_separation(group: Group) -> str:
    """Where KS is 0."""
    return f"Every threshold selects the same share of {events_noun(group)} as of the rest, so none beats chance."
