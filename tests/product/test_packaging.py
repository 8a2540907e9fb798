"""The package, as users install it, works from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pandas as pd
import pytest
from packaging.requirements import Requirement
from support import ROOT, program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


def run(*command, status=0):
    """Runs a command that cannot see the checkout's source, and gives what it printed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    printed = done.stdout + done.stderr
    assert done.returncode == status, printed
    return printed


def requirements_of(*extras):
    """What these extras ask for, with the extras that they name opened up."""
    found = set()
    for extra in extras:
        for requirement in map(Requirement, EXTRAS[extra]):
            if requirement.name == "modelgram":
                found |= requirements_of(*requirement.extras)
            else:
                found.add(requirement)
    return found


def at_its_floor(requirement):
    floors = [bound.version for bound in requirement.specifier if bound.operator == ">="]
    assert len(floors) == 1, f"{requirement} must name its lowest version with >="
    return f"{requirement.name}=={floors[0]}"


def test_all_holds_every_extra_and_models_every_model_library():
    assert requirements_of("all") == requirements_of(*EXTRAS.keys() - {"dev"})
    assert requirements_of("models") == requirements_of("catboost", "lightgbm", "onnx", "sklearn", "skops", "xgboost")


def test_no_extra_for_users_overwrites_their_xgboost():
    names = {requirement.name for requirement in requirements_of("all")}
    assert {name for name in names if "xgboost" in name} == {"xgboost"}


@pytest.mark.packaging
def test_a_wheel_from_the_sdist_and_a_git_url(here):
    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    (wheel,) = (here / "dist").glob("*.whl")
    assert {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()} == {
        "modelgram",
        wheel.name.partition("-py3")[0] + ".dist-info",
    }
    run(sys.executable, "-m", "venv", "env")
    pip, modelgram = here / "env/bin/pip", here / "env/bin/modelgram"
    for index, source in enumerate([wheel, f"git+{ROOT.as_uri()}"]):
        run(pip, "uninstall", "-y", "modelgram")
        run(pip, "install", "-c", ROOT / "constraints.txt", source)
        run(modelgram, "examples", f"examples{index}")
        run(modelgram, "build", f"examples{index}/leads.yaml", "--force")
        assert (here / "site/leads/figures/decile.png").stat().st_size > 10_000
    assert 'pip install ".[lightgbm]"' in run(modelgram, "build", "examples1/mortgage.yaml", status=2)
    with_a_plugin(here, pip, modelgram)


def with_a_plugin(here, pip, modelgram):
    """The manual's spec, on the manual's stat as a package of its own."""
    manual = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    (here / "examples1/approvals.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    command = [modelgram, "build", "examples1/approvals.yaml"]
    assert "unknown stat `approvals`" in run(*command, status=2)
    run(pip, "install", "-c", ROOT / "constraints.txt", shutil.copytree(ROOT / "tests/plugin", here / "plugin"))
    run(pip, "install", "-c", ROOT / "constraints.txt", "vl-convert-python")
    run(*command, "--backend", "plotnine", "--backend", "vegalite", "--backend", "ggplot2")

    site = here / "site/approvals"
    assert {"approvals.png", "approvals.vl.json", "approvals.R"} <= {path.name for path in (site / "figures").iterdir()}
    results, table = json.loads((site / "results.json").read_text()), pd.read_csv(site / "tables/approvals.csv")
    assert results["provenance"]["plugins"] == [{"package": "modelgram-approvals", "version": "1.0"}]
    loans = pd.read_csv(ROOT / "specs/data/synthetic-mortgages.csv.gz")
    everyone = table[table.approved == 1].set_index("purpose").bad_rate
    assert everyone.to_dict() == pytest.approx(loans.groupby("purpose").defaulted.mean().to_dict())
    (check,) = results["checks"]
    safest = loans.nsmallest(round(0.7 * len(loans)), "pd_boosted")
    assert (check["status"], check["value"]) == ("pass", pytest.approx(safest.defaulted.mean(), abs=2e-4))


@pytest.mark.packaging
def test_every_extra_at_the_lowest_versions_allowed(here):
    program("java")
    if sys.version_info[:2] != (3, 11):
        pytest.skip("the lowest versions are for the lowest Python, 3.11")
    requirements = {*map(Requirement, PROJECT["dependencies"]), *requirements_of("all")}
    (here / "floors.txt").write_text("\n".join(sorted(map(at_its_floor, requirements))))
    run(sys.executable, "-m", "venv", "env")
    python = here / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-compile", "-c", "floors.txt", f"{ROOT}[all]", "openpyxl", "pytest")
    # A copy is out of reach of the checkout's conftest.py and settings, which need the test tools.
    (here / "test_each_extra.py").write_bytes((ROOT / "tests/product/each_extra.py").read_bytes())
    assert " passed" in run(python, "-m", "pytest", "-q", "test_each_extra.py")
