"""ISLib as a user gets it: installed outside the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest

from tests.browser.conftest import browser
from tests.dashboard import ROOT, go, press, serving, settle
from tests.handover.support import QUICK, export, guarded_tab, small_plant

__all__ = ["browser"]
SOURCES = (
    "islib_core",
    "pages",
    ".streamlit",
    "app.py",
    "pyproject.toml",
    "README.md",
    ".gitignore",
)


def call(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def in_venv(folder, part):
    return Path(sysconfig.get_path(part, "venv", {"base": str(folder)}))


def as_wheel(source):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", source.parent, cwd=source)
    return next(source.parent.glob("*.whl"))


def as_git_url(source):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Copy")):
        call("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module", autouse=True)
def away_from_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module", params=[as_wheel, as_git_url])
def islib(request, tmp_path_factory):
    """The installed command. Its environment borrows the dependencies, but not the checkout."""
    folder = tmp_path_factory.mktemp("install")
    source, home = folder / "source", folder / "venv"
    source.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, source)
    venv.create(home, symlinks=os.name != "nt")
    (in_venv(home, "purelib") / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=in_venv(home, "scripts"))
    offline = (
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--ignore-installed",
        "--no-compile",
    )
    call(python, "-m", "pip", "install", *offline, request.param(source), cwd=folder)
    source.rename(folder / "moved away")
    location = call(python, "-c", "import islib_core; print(islib_core.__file__)", cwd=folder)
    assert Path(location.strip()).is_relative_to(home)
    return shutil.which("islib", path=in_venv(home, "scripts"))


def test_commands_work(islib, tmp_path):
    export(tmp_path / "unit.csv", small_plant())
    reduced = json.loads(
        call(islib, "reduce", "unit.csv", "--out", "kept.csv", "--json", cwd=tmp_path)
    )
    assert 0 < reduced["kept"] == len((tmp_path / "kept.csv").read_text().splitlines()) - 1 < 1_500
    QUICK.save(tmp_path / "recipe.json")
    call(islib, "run", "recipe.json", "unit.csv", "--out", "out", cwd=tmp_path)
    assert "Verdict" in next(tmp_path.glob("out/*/*/report.html")).read_text(encoding="utf-8")


def test_the_dashboard_starts_private_and_draws_its_pages(islib, browser, islib_home, tmp_path):
    with serving(islib_home, command=[islib], cwd=tmp_path) as (address, server):
        process = psutil.Process(server.pid)
        sockets = [s for p in (process, *process.children(True)) for s in p.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        page, outside = guarded_tab(browser)
        page.goto(f"{address}/regions")
        settle(page)
        assert "There is no data yet" in page.get_by_test_id("stMain").inner_text()
        # Only the packed config file sets the font size.
        assert page.evaluate("getComputedStyle(document.documentElement).fontSize") == "15px"
        go(page, "Data")
        press(page, "Example plant")
        go(page, "Health")
        assert page.get_by_test_id("stPlotlyChart").count()
        assert not page.get_by_test_id("stException").count()
        assert outside == []
        page.close()
