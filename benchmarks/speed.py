"""Times modelgram on synthetic loans: `python benchmarks/speed.py [PART...]`. Tables are printed as Markdown.

The parts are `standard`, `panel`, `shapes`, `diagnostics`, `marginal` and `huge`. The first two run a report beside
hand-written scripts, from the folder that `--peers` names. It holds `make_loans.py`, `standard.yaml`,
`baseline_sklearn.py` and `baseline_plotnine.py`; and `make_panel.py`, `panel.yaml` and `baseline_panel.py`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb
import psutil
import yaml

MODELGRAM = [str(Path(sys.executable).with_name("modelgram"))]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
STANDARD = ["decile", "ks", "roc", "lift", "gains", "lift_table", {"segment": {"by": ["x0", "x1", "state", "purpose"]}}]
STANDARD += [{"smear": {"sample_size": 20_000}}]


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def megabytes(*command):
    """The peak of the proportional set size, added up over the command's processes."""
    process, peak = psutil.Popen(list(map(str, command)), env=ENVIRONMENT, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in [process, *process.children(recursive=True)]))
        time.sleep(0.01)
    return peak / 1e6


def row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


@cache
def loans(rows, fields=2, suffix="parquet"):
    """Each column comes from a hash of the row's number, so that any size can be streamed to a file."""

    def uniform(salt):
        return f"((hash(hash(i + {salt} * 1000000007::BIGINT)) % 9007199254740000 + 1) / 9007199254740002)"

    def normal(salt):
        return f"0.6 * ln({uniform(salt)} / (1 - {uniform(salt)}))"

    features = ", ".join(f"round({normal(10 + k)}, 2) AS x{k}" for k in range(fields))
    path = WORK / f"loans-{rows}-{fields}.{suffix}"
    duckdb.execute(f"""
        SET enable_progress_bar = false;
        COPY (SELECT * EXCLUDE (i), ({uniform(1)} < score)::TINYINT AS defaulted, round(score, 2) AS tied,
                score * exp(0.2 * tanh({normal(2)})) / 1.25 AS second, sqrt(score) / 5 AS third,
                exp({normal(3)}) AS weight, score * exp({normal(4)}) AS loss,
                'S' || floor(50 * {uniform(5)} ^ 2)::INT AS state,
                'P' || floor(7 * {uniform(6)})::INT AS purpose,
                DATE '2023-01-01' + floor(730 * {uniform(7)})::INT AS day
              FROM (SELECT *, 1 / (1 + exp(3.5 - x0 - 0.5 * x1 - 0.2 * {normal(8)})) AS score
                    FROM (SELECT i, {features} FROM range({rows}) AS t(i)))) TO '{path}'""")
    return path


def command_for(data, diagnostics, *options, **spec):
    spec = {"data": str(data), "outcome": "defaulted"} | ({} if "models" in spec else {"score": "score"}) | spec
    (WORK / "spec.yaml").write_text(yaml.safe_dump(spec | {"diagnostics": diagnostics}, sort_keys=False))
    return [*MODELGRAM, "build", WORK / "spec.yaml", "--out", WORK / "site", "--force", *options]


def median(command):
    return statistics.median(seconds(*command) for _ in range(min(3, OPTIONS.pairs)))


def standard():
    peers = OPTIONS.peers
    heading(
        "Rows",
        "scikit-learn script",
        "plotnine script",
        "PNG",
        "against each",
        "Vega-Lite",
        "against scikit-learn",
        "Rebuild",
    )
    for rows in OPTIONS.rows:
        data = WORK / f"standard-{rows}.parquet"
        seconds(sys.executable, peers / "make_loans.py", rows, data)
        ours = [*MODELGRAM, "build", peers / "standard.yaml", "--data", data, "--out", WORK / "site"]
        commands = [
            [sys.executable, "-B", "-Wignore", peers / f"baseline_{name}.py", data, WORK / name]
            for name in ("sklearn", "plotnine")
        ]
        commands += [[*ours, "--force", "--backend", "vegalite"], [*ours, "--force"], ours]
        # The first round only warms the disk's cache.
        rounds = [[seconds(*command) for command in commands] for _ in range(OPTIONS.pairs + 1)][1:]
        times = [f"{statistics.median(column):.2f} s" for column in zip(*rounds, strict=True)]
        ratios = [f"{statistics.median(r[a] / r[b] for r in rounds):.1f}x" for a, b in ((0, 3), (1, 3), (0, 2))]
        row(f"{rows:,}", *times[:2], times[3], ", ".join(ratios[:2]), times[2], ratios[2], times[4])
    print(
        f"\nPeak memory at {rows:,} rows: {megabytes(*commands[3]):,.0f} MB, against {megabytes(*commands[0]):,.0f} MB."
    )
    for command in commands[2:4]:
        seconds(*command)
        print(
            f"Size with {command[-1]}: "
            f"{sum(p.stat().st_size for p in (WORK / 'site').rglob('*') if p.is_file()) / 1e6:.1f} MB."
        )
    print(f"`modelgram --help`: {median([*MODELGRAM, '--help']):.2f} s.")


def panel():
    import modelgram as mg

    peers, rows_for_each_loan = OPTIONS.peers, 36
    heading("Rows", "Script", "Command", "Against it", "Python, not drawing")
    for rows in OPTIONS.rows:
        data = WORK / f"panel-{rows}.parquet"
        seconds(sys.executable, "-B", peers / "make_panel.py", round(rows / rows_for_each_loan), data)
        script = [sys.executable, "-B", "-Wignore", peers / "baseline_panel.py", data, WORK / "script"]
        ours = [*MODELGRAM, "build", peers / "panel.yaml", "--data", data, "--out", WORK / "panel", "--force"]
        rounds = [(seconds(*script), seconds(*ours)) for _ in range(OPTIONS.pairs + 1)][1:]
        times = [f"{statistics.median(column):.2f} s" for column in zip(*rounds, strict=True)]
        in_python = min(timed(mg.build, peers / "panel.yaml", data=data)[0] for _ in range(2))
        row(f"{rows:,}", *times, f"{statistics.median(a / b for a, b in rounds):.1f}x", f"{in_python:.2f} s")
    print(f"\nPeak memory at {rows:,} rows: {megabytes(*ours):,.0f} MB, against {megabytes(*script):,.0f} MB.")


def shapes():
    heading("The standard report, with", "10,000 rows", "1,000,000 rows")
    models = {name: name for name in ("score", "second", "third")}
    continuous = ["summary", "decile", "residuals", "lorenz", STANDARD[-2]]
    cases = {
        "nothing else": lambda n: command_for(loans(n), STANDARD),
        "CSV input": lambda n: command_for(loans(n, suffix="csv"), STANDARD),
        "weights": lambda n: command_for(loans(n), STANDARD, weight="weight"),
        "heavy ties": lambda n: command_for(loans(n), STANDARD, score="tied"),
        "a continuous outcome (7 figures)": lambda n: command_for(loans(n), continuous, outcome="loss"),
        "three models": lambda n: command_for(loans(n), STANDARD, models=models),
        "SVG": lambda n: command_for(loans(n), STANDARD, "--format", "svg"),
        "30 segment fields (30 figures)": lambda n: command_for(
            loans(n, 30), [{"segment": {"by": [f"x{k}" for k in range(30)]}}]
        ),
        "a file of 500 columns (a tenth of the rows)": lambda n: command_for(loans(n // 10, 490), STANDARD),
        "50 slices, Vega-Lite (510 figures)": lambda n: command_for(
            loans(n), STANDARD, "--backend", "vegalite", slices="state"
        ),
    }
    for name, case in cases.items():
        row(name, *(f"{median(case(rows)):.1f} s" for rows in (10_000, 1_000_000)))
    row(
        "50 slices, PNG (510 figures)",
        *(f"{seconds(*command_for(loans(n), STANDARD, slices='state')):.0f} s" for n in (10_000, 1_000_000)),
    )


def diagnostics():
    import pandas as pd

    import modelgram as mg
    from modelgram.grammar import registry

    options = {
        "compare": {"by": "state"},
        "heatmap": {"x": "x0", "y": "purpose"},
        "plot": {"layers": {"stat": "roc", "geom": "path", "aes": {"x": "fpr", "y": "tpr"}}},
        "profit": {"value": 10, "cost": 1},
        "segment": {"by": "state"},
        "stability": {"by": "purpose", "features": "x0"},
        "trend": {"by": "day"},
        "weak_spots": {"by": ["x0", "x1", "state", "purpose"]},
    }
    roles = {
        "double_lift": {"models": {"a": "score", "b": "second"}},
        "residuals": {"outcome": "loss", "score": "score"},
        "scatter": {"outcome": "loss", "score": "score"},
    }
    sizes = (10_000, 1_000_000)
    frames = {rows: pd.read_parquet(loans(rows)) for rows in sizes}
    heading("Diagnostic", "Command, 10,000 rows", "1,000,000", "Python, 10,000 rows", "1,000,000", "Showing it")
    for name in (name for name in registry.known("diagnostic") if name != "marginal"):
        own, spec = options.get(name, {}), {"outcome": "defaulted"} | roles.get(name, {"score": "score"})
        times = [median(command_for(loans(rows), [{name: own}], **spec)) for rows in sizes]
        for rows in sizes:
            calls = [timed(getattr(mg, name), frames[rows], **spec, **own) for _ in range(4)]
            times.append(statistics.median(took for took, _ in calls[1:]))
        row(f"`{name}`", *times, min(timed(calls[0][1]._repr_html_)[0] for _ in range(2)))


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def marginal():
    import lightgbm
    import pandas as pd

    data, features = pd.read_parquet(loans(1_000_000, 9)), [*(f"x{k}" for k in range(9)), "purpose"]
    inputs = data[features].astype({"purpose": "category"})
    model = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(inputs[:100_000], data.defaulted[:100_000]), 100
    )
    model.save_model(WORK / "model.txt")
    data.assign(score=model.predict(inputs)).to_parquet(WORK / "scored.parquet")
    command = command_for(WORK / "scored.parquet", [{"marginal": {"features": features}}], model="model.txt")
    print(
        f"\nTen marginal plots on 1,000,000 rows: {median(command) / 10:.2f} s each, in {megabytes(*command):,.0f} MB."
    )


def huge():
    heading("Rows", "Time", "Peak memory")
    for rows in (10_000_000, 100_000_000):
        command = command_for(loans(rows), STANDARD)
        row(f"{rows:,}", f"{min(seconds(*command) for _ in range(2)):.1f} s", f"{megabytes(*command):,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["shapes", "diagnostics", "marginal"])
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000, 10_000_000])
    OPTIONS = parser.parse_args()
    if {"standard", "panel"} & set(OPTIONS.parts) and not OPTIONS.peers:
        parser.error("`standard` and `panel` need `--peers`")
    with tempfile.TemporaryDirectory() as folder:
        WORK = Path(folder)
        for part in OPTIONS.parts:
            {job.__name__: job for job in (standard, panel, shapes, diagnostics, marginal, huge)}[part]()
