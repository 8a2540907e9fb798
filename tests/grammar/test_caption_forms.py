"""How a caption speaks of several groups, and what stands in where it has nothing to say."""

import pandas as pd
import pytest
from support import build

EVENT = {"outcome": {"column": "y", "positive": 1}}
NO_EVENTS = "There are no events here, so AUC, KS, lift and their curves are undefined."


def groups(**events):
    """Ten rows for each level of `g`, with the events at the top of the ranking."""
    rows = [(level, 0.95 - row / 10, int(row < count)) for level, count in events.items() for row in range(10)]
    return pd.DataFrame(rows, columns=["g", "s", "y"])


def caption(data, diagnostic, **spec):
    (result,) = build(data, diagnostic, **EVENT, **spec)
    return result.caption


def own(template, data):
    return caption(data, {"distribution": {"color": "g", "caption": template}})


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Of {n} rows, {events} are events.", "Of 10 rows, 2 (a) and 4 (b) are events."),
        ("Each has {n} rows. Events: {events}.", "Each has 10 rows. Events: 2 (a) and 4 (b)."),
        ("{{n}} is {{{n}}}, with {events}.", "{n} is {10}, with 2 (a) and 4 (b)."),
        (
            "Each has {n} rows. The rate is {outcome_mean}, from {events}. So there.",
            "Each has 10 rows. g a: The rate is 20%, from 2. So there. g b: The rate is 40%, from 4. So there.",
        ),
    ],
)
def test_a_sentence_is_said_once_where_one_number_differs(template, expected):
    assert own(template, groups(a=2, b=4)) == expected


def test_groups_with_the_same_words_share_them():
    assert own("{events} make {outcome_mean}.", groups(a=2, b=4, c=2)) == "g a and g c: 2 make 20%. g b: 4 make 40%."


def test_a_later_sentence_is_left_out_only_for_the_group_that_lacks_it():
    assert own("{events} make {outcome_mean}. AUC is {auc}.", groups(a=2, b=0)) == (
        "g a: 2 make 20%. AUC is 1. g b: 0 make 0%."
    )


def test_models_that_run_in_opposite_directions_each_keep_their_own():
    data = groups(a=4).assign(points=range(100, 1100, 100))
    models = {"up": "s", "down": {"score": "points", "reversed": True}}
    assert caption(data, "precision_recall", models=models).startswith(
        "Catching at least half of all events means selecting scores of 85% or more (up) and 200 or less (down). "
    )
    assert caption(data, "gains", models=models).startswith("up: Selecting the 10% of rows with the highest scores")


@pytest.mark.parametrize(
    "diagnostic", ["roc", "ks", "sensitivity_specificity", "precision_recall", "gains", "lift", "lift_table"]
)
def test_without_events_the_reason_stands_in(diagnostic):
    assert caption(groups(a=0), diagnostic) == NO_EVENTS


def test_the_reason_is_not_some_other_note():
    # The pooling of small levels, and the sampling of points, each leave a note too.
    data = pd.concat([groups(a=0, b=0), groups(c=0)[:1], groups(d=0)[:1]])
    (result,) = build(data, {"roc": {"color": "g"}}, **EVENT)
    assert (result.caption, len(result.notes) > 1) == (NO_EVENTS, True)
    points = {"stat": {"points": {"sample_size": 5}}, "geom": "point", "aes": {"x": "score", "y": "outcome"}}
    assert caption(groups(a=0), {"plot": {"caption": "AUC is {auc}.", "layers": points}}) == NO_EVENTS


def test_groups_that_lack_a_value_for_different_reasons_are_named():
    assert caption(groups(a=0, b=10), {"roc": {"color": "g"}}) == (
        f"For g a: {NO_EVENTS} For g b: {NO_EVENTS.replace('no events', 'no non-events')}"
    )


def test_a_metric_that_no_group_has_gives_its_own_reason():
    assert caption(groups(a=2, b=4).assign(s=0.0), {"compare": {"by": "g", "metric": "actual_over_expected"}}) == (
        "The mean score of `s` is not above zero, so actual over expected is undefined."
    )


def test_a_value_with_no_known_reason_is_named():
    assert caption(groups(a=4), {"lift": {"caption": "{cropped}"}}) == "The value of `cropped` is undefined here."


def test_a_caption_that_comes_out_blank_stays_blank():
    assert caption(groups(a=4), {"roc": {"caption": "{slice}"}}) == ""
