"""A decision curve in words: the thresholds at which the model harms, and those at which it helps."""

import numpy as np

from ..common.tables import Array
from ..common.words import series, unrounded
from ..study.group import Group
from .phrases import events_noun
from .ranks import class_rows

_TIE = 0.01
"""A gap under this share of the event rate, which is about the figure's height, is hard to see and counts as a tie."""
_MOST_RANGES = 2
_MOST_LISTED = 5


def verdict(group: Group, thresholds: Array, lead: Array, rate: float, is_chosen: bool) -> str:
    """`lead` is the model's net benefit less that of acting on all or on none, whichever is better."""
    events, others = class_rows(group)
    if not events:
        return f"There are no {events_noun(group)} here, so nothing does better than acting on none."
    if not others:
        return f"There are only {events_noun(group)} here, so nothing does better than acting on all."
    harms, helps = lead < -_TIE * rate, lead > _TIE * rate
    ties = ~harms & ~helps
    where = _listed if is_chosen else ranges
    if ties.all():
        rival = "the better of acting on all and acting on none"
        return f"Acting on the score does about as well as {rival} {where(thresholds, ties)}."
    # Under the event rate, acting on all is the better of the two.
    rivals = {"all": harms & (thresholds < rate), "none": harms & (thresholds >= rate)}
    worst_first = sorted((name for name in rivals if rivals[name].any()), key=lambda name: lead[rivals[name]].min())
    findings = [f"worse than acting on {name} {where(thresholds, rivals[name])}" for name in worst_first]
    if helps.any():
        findings.append(f"better than both acting on all and acting on none {where(thresholds, helps)}")
    sentences = [f"Acting on the score does {findings[0]}.", *(f"It does {finding}." for finding in findings[1:])]
    if ties.any():
        rest = where(thresholds, ties) if is_chosen else f"at other thresholds up to {_percent(thresholds[-1])}"
        sentences.append(f"It makes little or no difference {rest}.")
    return " ".join(sentences)


def _percent(threshold: float) -> str:
    return unrounded(float(f"{100 * threshold:.12g}")) + "%"


def _listed(thresholds: Array, holds: Array) -> str:
    """Some of the thresholds that the user chose."""
    own = [_percent(threshold) for threshold in thresholds[holds]]
    if len(own) == 1:
        return f"at a threshold of {own[0]}"
    if len(own) <= _MOST_LISTED:
        return f"at thresholds of {series(own)}"
    return (
        f"at {len(own):,} of the {len(thresholds):,} chosen thresholds, the lowest {own[0]} and the highest {own[-1]}"
    )


def ranges(thresholds: Array, holds: Array) -> str:
    """Some of the curve's steps, as unbroken ranges. Of many, only their extent and the longest are given."""
    places = np.flatnonzero(holds)
    runs = [thresholds[run] for run in np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)]
    if len(runs) == len(places) <= _MOST_RANGES:
        return _listed(thresholds, holds)
    if len(runs) <= _MOST_RANGES:
        return f"at thresholds {series(map(_range, runs))}"
    extent, longest = f"on and off at thresholds {_range(thresholds[places])}", max(runs, key=len)
    if len(longest) < len(places) / 2:
        return extent
    return f"{extent}, and without a break {_range(longest)}"


def _range(run: Array) -> str:
    if len(run) == 1:
        return f"of {_percent(run[0])}"
    return f"from {_percent(run[0])} to {_percent(run[-1])}"
