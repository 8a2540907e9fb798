import os

os.environ["MPLBACKEND"] = "agg"

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def fail_if_skipped_in_ci(report):
    """CI installs all that the tests need, so there a skip is a test that nobody runs."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        *_, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"No test may skip when CI is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here, capsys):
    """Runs a command in this process, and gives its status with all that it printed."""
    from modelgram.cli import run

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return call


@pytest.fixture
def plugins(monkeypatch):
    """Whatever a test registers or installs is forgotten after it."""
    from modelgram.grammar import registry

    monkeypatch.setattr(registry, "_catalog", registry._Catalog())
