import atexit
import gc
import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

# Importing our models turns telemetry off, before a test imports a library directly.
from sector_cli.models.backends.hardware import cpu_allowance
from sector_cli.models.store import Models
from tests.loaded import share_loaded_models
from tests.support import COMMAND, SHARED, Cli, ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# The libraries under test hold millions of objects, which need not be searched for cycles all the time.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
# The package caches that CI machines have do not serve GitHub. A loopback server stands in for it in the tests.
os.environ.setdefault("SECTOR_EVAL_SOURCES", "debian,conda-forge")


def pytest_sessionstart(session):
    """Before workers start: they share the cores, and of two that convert one model, the second would do without."""
    options = session.config.option
    if not options.numprocesses:
        return
    if "not model" not in options.markexpr:
        subprocess.run([*COMMAND, "download", "correctness", "bert", "bert_score"], check=True)
    os.environ["OMP_NUM_THREADS"] = str(max(1, cpu_allowance() // options.numprocesses))


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test has an empty current folder and an empty cache of model outputs. Downloaded models are shared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECTOR_EVAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SECTOR_EVAL_API_KEY", raising=False)


@pytest.fixture(autouse=True)
def models(request, monkeypatch, tmp_path):
    """Only a marked test may have models. Those outside tests/models, which is about loading, share the loaded ones."""
    if not any(map(request.node.get_closest_marker, ("model", "browser", "cluster"))):
        monkeypatch.setattr(Models, "_once", lambda *given: pytest.fail("it needs a model: mark it @pytest.mark.model"))
        monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    elif request.path.parent.name != "models":
        share_loaded_models(monkeypatch)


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


def pytest_ignore_collect(collection_path, config):
    """`make test-fast` does not import a file that is marked as a whole, since some of those import torch."""
    if "not model" in config.option.markexpr and collection_path.match("test_*.py"):
        return "\npytestmark = " in collection_path.read_text(encoding="utf-8") or None
    return None


def pytest_runtest_setup(item):
    if item.get_closest_marker("published") and not os.environ.get("SECTOR_EVAL_TEST_PUBLISHED"):
        pytest.skip("it downloads gigabytes: set SECTOR_EVAL_TEST_PUBLISHED=1")
