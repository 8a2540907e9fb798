"""The package, installed without extras, builds an example from outside the checkout."""

import subprocess
import sys
import zipfile

import pytest
from support import ROOT

pytestmark = pytest.mark.packaging


def run(*command, check=True):
    return subprocess.run(list(map(str, command)), check=check, capture_output=True, text=True)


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
    lacking = run(modelgram, "build", "examples1/mortgage.yaml", check=False)
    assert (lacking.returncode, 'pip install ".[models]"' in lacking.stderr) == (2, True)
