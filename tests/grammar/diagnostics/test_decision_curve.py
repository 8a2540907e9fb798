"""The decision curve's thresholds, marks and captions, on rows worked by hand."""

import numpy as np
import pandas as pd
import pytest
from support import build, close, drawn, loans, panel, refusal

from modelgram.grammar.stats.benefit_words import ranges


def rows(*groups):
    """Rows from groups of (rows, events, score)."""
    parts = [pd.DataFrame({"y": [1] * events + [0] * (n - events), "s": score}) for n, events, score in groups]
    return pd.concat(parts, ignore_index=True)


def one(data, spec=None, **options):
    (result,) = build(data, {"decision_curve": options}, **(spec or {}))
    return result


# The event rate is 30%. Past 20% the model drops the group with 1 event in 10, and beats acting on all. Past 50% the
# other group, with 5 events in 10, is no longer worth acting on, but the model goes on doing so up to 60%.
TWO_GROUPS = rows((10, 1, 0.2), (10, 5, 0.6))
BETTER = "better than both acting on all and acting on none"


def test_chosen_thresholds_are_the_table_and_are_marked_on_a_curve_that_reaches_them():
    result = one(TWO_GROUPS, at=[0.125, 0.25, 0.555], max_threshold=0.4)
    benefit = [(6 - 14 / 7) / 20, (5 - 5 / 3) / 20, (5 - 5 * 555 / 445) / 20]
    assert result.table.threshold.tolist() == [0.125, 0.25, 0.555]
    assert result.table.net_benefit.tolist() == close(benefit)
    assert result.table.standardized_net_benefit.tolist() == close(np.array(benefit) / 0.3)
    assert result._item.tabular
    *_, curve, marks = map(drawn, panel(result).layers)
    assert marks.x.tolist() == [0.125, 0.25, 0.555]
    assert marks.y.tolist() == close(benefit)
    assert curve.set_index("x").y[marks.x].tolist() == close(benefit)
    assert (curve.x.min(), curve.x.max()) == (0, 0.555)


def test_weights_count_as_copies_of_rows():
    data = loans(200)
    weighted, copied = one(data, {"weight": "k"}, at=0.3), one(data.loc[data.index.repeat(data.k)], at=0.3)
    pd.testing.assert_frame_equal(weighted.table, copied.table)


@pytest.mark.parametrize("at", [0, 1, -0.1, [0.5, 5]])
def test_a_threshold_lies_strictly_between_0_and_1(at):
    assert "at" in refusal(TWO_GROUPS, {"decision_curve": {"at": at}})


@pytest.mark.parametrize(
    ("events", "step", "reach"),
    [(400, 0.01, 0.95), (60, 0.005, 0.3), (40, 0.002, 0.2), (20, 0.001, 0.1), (1, 5e-5, 0.005)],
)
def test_round_steps_reach_five_times_the_event_rate(events, step, reach):
    result = one(rows((1000, events, 0.1)))
    assert result.table.threshold.tolist() == [round(k * step, 9) for k in range(round(reach / step) + 1)]
    assert not result._item.tabular


def test_the_steps_end_at_a_max_threshold_that_is_not_round():
    assert one(TWO_GROUPS, max_threshold=0.333).table.threshold.tolist()[-3:] == [0.325, 0.33, 0.333]


def test_each_model_and_group_has_the_rows_of_a_report_on_it_alone():
    data, at = loans().assign(side=lambda d: np.where(d.z > 0, "left", "right")), [0.1, 0.3]
    found = one(data, {"models": {"s": "s", "t": "t"}}, at=at, color="region", facet="side").table
    assert len(found) == 2 * 3 * 2 * len(at)
    for (model, region, side), own in found.groupby(["model", "region", "side"]):
        alone = one(data[(data.region == region) & (data.side == side)], {"score": model}, at=at).table
        assert own.standardized_net_benefit.tolist() == close(alone.standardized_net_benefit)


@pytest.mark.parametrize(
    ("data", "reach", "expected"),
    [
        (
            TWO_GROUPS,
            0.8,
            "Acting on the score does worse than acting on none at thresholds from 51% to 60%. "
            f"It does {BETTER} at thresholds from 21% to 49%. "
            "It makes little or no difference at other thresholds up to 80%.",
        ),
        (rows((5, 5, 1.0), (5, 0, 0.0)), 0.8, f"Acting on the score does {BETTER} at thresholds from 1% to 80%."),
        # A score that equals the event rate always picks the better of the two.
        (
            rows((10, 3, 0.3)),
            0.8,
            "Acting on the score does about as well as the better of acting on all and acting on none at "
            "thresholds from 1% to 80%.",
        ),
        # A constant score under the event rate of 40% acts on none too soon.
        (
            rows((10, 4, 0.1)),
            0.8,
            "Acting on the score does worse than acting on all at thresholds from 11% to 39%. "
            "It makes little or no difference at other thresholds up to 80%.",
        ),
        # The score is upside down. It loses 0.5 to acting on all, and 0.5 t / (1 - t) to acting on none.
        (
            rows((5, 5, 0.2), (5, 0, 0.7)),
            0.7,
            "Acting on the score does worse than acting on none at thresholds from 50% to 70%. "
            "It does worse than acting on all at thresholds from 21% to 49%. "
            "It makes little or no difference at other thresholds up to 70%.",
        ),
        # It loses up to 0.6 to acting on all, and at most 0.1 x 0.8 / 0.2 to acting on none.
        (
            rows((6, 6, 0.1), (3, 0, 0.1), (1, 0, 0.8)),
            0.8,
            "Acting on the score does worse than acting on all at thresholds from 11% to 59%. "
            "It does worse than acting on none at thresholds from 60% to 80%. "
            "It makes little or no difference at other thresholds up to 80%.",
        ),
        (rows((10, 0, 0.3)), 0.8, "There are no events here, so nothing does better than acting on none."),
        (rows((10, 10, 0.3)), 0.8, "There are only events here, so nothing does better than acting on all."),
    ],
)
def test_decision_curve__caption(data, reach, expected):
    assert one(data, {"outcome": {"column": "y", "positive": 1}}, max_threshold=reach).caption == expected


@pytest.mark.parametrize(
    ("ahead", "where"),
    [
        ("..+.......", "at a threshold of 3%"),
        ("..+..+....", "at thresholds of 3% and 6%"),
        ("+++...++..", "at thresholds from 1% to 3% and from 7% to 8%"),
        ("+...++++..", "at thresholds of 1% and from 5% to 8%"),
        ("+.+.+.+.+.", "on and off at thresholds from 1% to 9%"),
        ("+.+.+++++.", "on and off at thresholds from 1% to 9%, and without a break from 5% to 9%"),
    ],
)
def test_a_curve_that_crosses_many_times_still_takes_few_words(ahead, where):
    assert ranges(np.arange(1, 11) / 100, np.array([mark == "+" for mark in ahead])) == where


@pytest.mark.parametrize(("others", "verdict"), [(9, "about as well as"), (11, BETTER)])
def test_a_gap_too_small_to_see_is_a_tie(others, verdict):
    # At 50%, each of the others that is spared adds 0.1% of the events.
    data = rows((1100, 1000, 0.9), (others, 0, 0.1))
    assert one(data, at=0.5).caption.startswith(f"Acting on the score does {verdict} ")


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        (0.25, f"Acting on the score does {BETTER} at a threshold of 25%."),
        (
            [0.1, 0.25, 0.33333, 0.55, 0.7],
            "Acting on the score does worse than acting on none at a threshold of 55%. "
            f"It does {BETTER} at thresholds of 25% and 33.333%. "
            "It makes little or no difference at thresholds of 10% and 70%.",
        ),
        (
            [0.1, 0.5],
            "Acting on the score does about as well as the better of acting on all and acting on none at "
            "thresholds of 10% and 50%.",
        ),
        (
            [0.22, 0.25, 0.3, 0.35, 0.4, 0.45, 0.9],
            f"Acting on the score does {BETTER} at 6 of the 7 chosen thresholds, the lowest 22% and the highest 45%. "
            "It makes little or no difference at a threshold of 90%.",
        ),
    ],
)
def test_decision_curve__caption_of_chosen_thresholds(at, expected):
    assert one(TWO_GROUPS, at=at).caption == expected


def test_decision_curve__caption_of_two_models():
    assert one(TWO_GROUPS.assign(t=0.1), {"models": {"old": "t", "new": "s"}}, at=0.25).caption == (
        "old: Acting on the score does worse than acting on all at a threshold of 25%. "
        f"new: Acting on the score does {BETTER} at a threshold of 25%."
    )
