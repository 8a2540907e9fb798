import numpy as np
import pandas as pd

from modelgram.extend import Col, Field, Stat, StatResult, by_score


class Approvals(Stat):
    """The event rate among the rows that are approved, the safest first."""

    name = "approvals"
    needs = ("binary",)
    columns = {"approved": Col("Share approved", "percent"), "bad_rate": Col("Bad rate among them", "percent")}
    values = {"target_bad_rate": Col("Bad rate at the target", "percent")}
    metrics = ("target_bad_rate",)
    target: float = Field(default=0.8, gt=0, le=1, description="The share that is to be approved.")

    def compute(self, group):
        so_far = by_score(group)[::-1][["weight", "outcome"]].cumsum()
        shares = np.append(np.arange(1, 21) / 20, self.target)
        weights = shares * so_far.weight.iloc[-1]
        rates = np.interp(weights, np.append(0, so_far.weight), np.append(0, so_far.outcome)) / weights
        table = pd.DataFrame({"approved": shares[:-1], "bad_rate": rates[:-1]})
        return StatResult(table, {"target_bad_rate": rates[-1]})
