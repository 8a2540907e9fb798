"""Under CI, each way of skipping a test fails the run."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

SKIPS = {
    "in a test": "def test_it():\n    pytest.skip('no data')",
    "by a mark": "@pytest.mark.skip(reason='no data')\ndef test_it():\n    pass",
    "of a whole file": "pytest.skip('no data', allow_module_level=True)",
}


def run_pytest(folder, source, ci):
    shutil.copy(ROOT / "tests/conftest.py", folder)
    (folder / "test_skipping.py").write_text(f"import pytest\n{source}\n")
    (folder / "test_passing.py").write_text("def test_it():\n    assert True\n")
    environment = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("way", SKIPS)
def test_a_skip_fails_in_ci(tmp_path, way):
    done = run_pytest(tmp_path, SKIPS[way], ci="true")
    assert done.returncode != 0
    assert "No test may skip when CI is set. Skipped: no data" in done.stdout


def test_a_skip_passes_elsewhere(tmp_path):
    assert run_pytest(tmp_path, SKIPS["in a test"], ci="").returncode == 0
