import os

import pytest
from hypothesis import HealthCheck, settings

import sector_cli.models  # noqa: F401  (It turns telemetry off before a test imports a library directly.)
from tests.support import SHARED, Cli, ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# The package caches that CI machines have do not serve GitHub. A loopback server stands in for it in the tests.
os.environ.setdefault("SECTOR_EVAL_SOURCES", "debian,conda-forge")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test has an empty current folder and an empty cache of model outputs. Downloaded models are shared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECTOR_EVAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SECTOR_EVAL_API_KEY", raising=False)


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("../shared, which holds other people's data, is absent")
    return SHARED


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


def pytest_runtest_setup(item):
    if item.get_closest_marker("published") and not os.environ.get("SECTOR_EVAL_TEST_PUBLISHED"):
        pytest.skip("it downloads gigabytes: set SECTOR_EVAL_TEST_PUBLISHED=1")
