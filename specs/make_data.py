"""Makes the examples' data and model: `python specs/make_data.py`, with the `models` extra installed.

The leads, mortgages, loan-months and motor policies are synthetic. The others are real data that plotnine and
statsmodels ship, scored here by models that never saw the rows they score.
"""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import statsmodels.api as sm
from plotnine.data import diamonds, penguins
from scipy.special import ndtr
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent
STATES = (
    "CA TX FL NY PA IL OH GA NC MI NJ VA WA AZ MA TN IN MO MD WI CO MN SC AL LA "
    "KY OR OK CT UT IA NV AR MS KS NM NE ID WV HI NH ME MT RI DE SD ND AK VT WY"
)
FEATURES = ["fico", "ltv", "dti", "purpose", "occupancy"]


def expit(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def leads() -> pd.DataFrame:
    random, rows = np.random.default_rng(22), 8000
    source = random.choice(["search", "social", "referral", "event", "partner"], rows, p=[0.4, 0.25, 0.15, 0.12, 0.08])
    visits = random.negative_binomial(2, 0.35, rows)
    hot = random.random(rows) < 0.09
    known = -4.4 + 3.15 * hot + 0.55 * random.normal(size=rows) + 0.06 * visits
    chance = expit(known + 0.6 * (source == "referral") - 0.1)
    return pd.DataFrame(
        {
            # The share of a forest's 200 trees that vote for a sale.
            "score": np.maximum(random.binomial(200, expit(known)), 1) / 200,
            "converted": np.where(random.random(rows) < chance, "yes", "no"),
            "source": source,
            "visits": visits,
        }
    )


def mortgages(seed: int, rows: int, year: int, drift: float) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(2, 52)
    day = random.integers(0, 730, rows)
    book = pd.DataFrame(
        {
            "originated": pd.Timestamp(year, 1, 1) + pd.to_timedelta(day, unit="D"),
            "fico": random.normal(722 - drift * day / 730, 52).clip(520, 850).round().astype(int),
            "ltv": random.normal(76, 13, rows).clip(25, 105).round().astype(int),
            "dti": random.normal(35, 8, rows).clip(8, 60).round().astype(int),
            "state": random.choice(STATES.split(), rows, p=shares / shares.sum()),
            "purpose": pd.Categorical(
                random.choice(["purchase", "refinance", "cash-out", "renovation"], rows, p=[0.5, 0.27, 0.17, 0.06])
            ),
            "occupancy": pd.Categorical(
                random.choice(["owner", "investor", "second home"], rows, p=[0.76, 0.15, 0.09])
            ),
            "balance": (random.lognormal(12.5, 0.45, rows) / 1000).round().astype(int) * 1000,
        }
    )
    risk = -3.3 - 0.018 * (book.fico - 720) + 0.03 * (book.ltv - 76) + 0.03 * (book.dti - 35)
    risk += 0.7 * (book.purpose == "cash-out") + 0.5 * (book.occupancy == "investor")
    # What no model was told.
    risk += 0.7 * book.state.isin(["FL", "NV"]) * (drift > 0)
    return book.assign(defaulted=(random.random(rows) < expit(risk)).astype(int))


def mortgage_files() -> dict[str, pd.DataFrame]:
    training = mortgages(1, 60_000, 2021, 0)
    settings = {"objective": "binary", "num_leaves": 6, "learning_rate": 0.15, "min_data_in_leaf": 200, "verbose": -1}
    booster = lightgbm.train(
        settings | {"deterministic": True}, lightgbm.Dataset(training[FEATURES], training.defaulted), 60
    )
    booster.save_model(HERE / "models" / "mortgage.txt")
    simple = make_pipeline(StandardScaler(), LogisticRegression()).fit(training[["fico", "ltv"]], training.defaulted)

    def scored(book: pd.DataFrame) -> pd.DataFrame:
        return book.assign(
            pd_boosted=np.round(booster.predict(book[FEATURES]), 5),
            pd_scorecard=simple.predict_proba(book[["fico", "ltv"]])[:, 1].round(5),
        )

    development = scored(mortgages(3, 3000, 2021, 0)).drop(columns="defaulted")
    return {
        "synthetic-mortgages": scored(mortgages(2, 12_000, 2023, 30)),
        "synthetic-mortgages-development": development,
    }


def loan_months() -> pd.DataFrame:
    """A loan that is late tends to stay late. The score is right, but for brokers' loans, which do worse."""
    random, loans, months = np.random.default_rng(8), 1200, 24
    fico = random.normal(715, 50, loans).clip(560, 840).round().astype(int)
    channel = random.choice(["branch", "online", "broker", "partner"], loans, p=[0.4, 0.3, 0.2, 0.1])
    region = random.choice(
        ["North", "South", "East", "West", "Coast", "Islands"], loans, p=[0.3, 0.25, 0.2, 0.12, 0.09, 0.04]
    )
    threshold = -1.65 - 0.009 * (fico[:, None] - 715) + 0.2 * np.log(np.arange(1, months + 1) / 12)
    luck = random.normal(size=(loans, months))
    for month in range(1, months):
        luck[:, month] = 0.8 * luck[:, month - 1] + 0.6 * luck[:, month]
    luck = 0.55 * random.normal(size=(loans, 1)) + np.sqrt(1 - 0.55**2) * luck
    late = luck < threshold + 0.35 * (channel == "broker")[:, None]
    panel = pd.DataFrame(
        {
            "loan_id": np.repeat(np.arange(1, loans + 1), months),
            "month": np.tile(pd.date_range("2024-01-01", periods=months, freq="MS"), loans),
            "fico": np.repeat(fico, months),
            "channel": np.repeat(channel, months),
            "region": np.repeat(region, months),
            "pd": ndtr(threshold).ravel().round(4).clip(0.0001),
            "late": np.where(late.ravel(), "yes", "no"),
        }
    )
    # The last quarter has been scored, and its outcomes are not in yet.
    return panel.assign(late=panel.late.where(panel.month < "2025-10-01"))


def motor() -> pd.DataFrame:
    random, rows = np.random.default_rng(5), 12_000
    age, power = random.integers(18, 80, rows), random.integers(1, 7, rows)
    years = np.minimum(random.uniform(0.05, 1.4, rows), 1).round(2)
    rate = 0.09 * np.exp(0.16 * power + 1.3 * np.exp(-(age - 18) / 7) + 0.5 * (age > 70))
    claims = random.poisson(rate * years * random.gamma(4, 1 / 4, rows))
    design = sm.add_constant(np.column_stack([age, power]))
    linear = sm.GLM(claims, design, sm.families.Poisson(), exposure=years).fit().predict(design)
    refined = rate * random.lognormal(0, 0.08, rows)
    return pd.DataFrame(
        {
            "claims": claims,
            "years": years,
            "age": age,
            "power": power,
            "tariff": linear.round(4),
            "refined": refined.round(4),
        }
    )


def priced_diamonds() -> Any:
    stones = diamonds.sample(frac=1, random_state=0)
    design = pd.get_dummies(stones[["carat", "cut", "color", "clarity"]], dtype=float).assign(
        carat=np.log(stones.carat)
    )
    boosted = HistGradientBoostingRegressor(loss="gamma", random_state=0).fit(design[4000:], stones.price[4000:])
    linear = LinearRegression().fit(design[4000:], np.log(stones.price[4000:]))
    held_out = stones[["price", "carat", "cut", "clarity"]][:4000]
    return held_out.assign(
        predicted=boosted.predict(design[:4000]).round(), log_linear=np.exp(linear.predict(design[:4000])).round()
    )


def out_of_fold(features: pd.DataFrame, outcome: Any) -> Any:
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return cross_val_predict(
        model, features, outcome, cv=KFold(5, shuffle=True, random_state=0), method="predict_proba"
    ).round(4)


def species() -> Any:
    birds = penguins.dropna(subset="bill_depth_mm")
    chances = out_of_fold(birds[["bill_depth_mm", "flipper_length_mm"]], birds.species)
    return birds[["species", "island"]].assign(
        p_adelie=chances[:, 0], p_chinstrap=chances[:, 1], p_gentoo=chances[:, 2]
    )


def voters() -> Any:
    survey = sm.datasets.anes96.load_pandas().data
    chances = out_of_fold(survey[["selfLR", "age", "educ", "income"]], survey.vote)
    return (
        survey[["age", "educ"]]
        .astype(int)
        .assign(vote=survey.vote.map({0: "Clinton", 1: "Dole"}), p_dole=chances[:, 1])
    )


if __name__ == "__main__":
    tables = {"synthetic-leads": leads(), **mortgage_files(), "synthetic-motor": motor()}
    tables["synthetic-loan-months"] = loan_months()
    for name, table in (tables | {"diamonds": priced_diamonds(), "penguins": species(), "anes96": voters()}).items():
        table.to_csv(HERE / "data" / f"{name}.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
