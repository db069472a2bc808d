"""The package as it is installed, and its import graph."""

import graphlib
import subprocess
import sys
import zipfile
from pathlib import Path

import grimp
import pytest

from sector_cli.workflows.common.settings.schema import load_settings
from tests.support import ROOT


def test_no_files_import_each_other():
    graph = grimp.build_graph("sector_cli", cache_dir=None)
    # The package's own file names its exports for type checkers, and imports them only when they are used.
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"sector_cli"}}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)


@pytest.mark.parametrize("name", ["swiftchat", "swiftchat.toml", "configs/swiftchat.toml"])
def test_the_preset_is_found_from_any_folder(name):
    assert load_settings(Path(name), {}) == load_settings(ROOT / "configs" / "swiftchat.toml", {})


def test_a_file_of_that_name_comes_first():
    Path("swiftchat.toml").write_text("decimals = 1")
    assert load_settings(Path("swiftchat.toml"), {}).decimals == 1


def test_the_wheel_has_every_file():
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", Path.cwd(), ROOT]
    subprocess.run(command, check=True, capture_output=True)
    files = (file for file in (ROOT / "sector_cli").rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        assert {file.relative_to(ROOT).as_posix() for file in files} <= set(wheel.namelist())


def test_a_run_without_verdicts_or_a_baseline_imports_nothing_that_judges_or_compares():
    Path("bank.csv").write_text("Question,Expected Answer,Chatbot Response\nWhen?,At nine,At nine\n")
    script = (
        "import sys, sector_cli, sector_cli.reports.terminal;"
        "sector_cli.evaluate('bank.csv', ['exact_match'], output='out.csv'); print(*sys.modules)"
    )
    imported = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "sector_cli.metrics.exact_match" in imported
    spared = {"sector_cli.judge", "sector_cli.analysis.baseline.comparing", "sector_cli.engine.verdicts.error_pages"}
    assert not spared & set(imported)


def test_asking_a_bot_imports_nothing_that_scores():
    script = "import sys, sector_cli.workflows.ask.asking; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert "sector_cli.remote.bots" in imported
    assert not {"numpy", "sector_cli.judge", "sector_cli.models.store"} & set(imported)
