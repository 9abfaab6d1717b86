import json

import pytest

from islib_core.cli.main import main
from tests.browser.conftest import browser
from tests.pages.conftest import open_example, project, settle, store, visit

__all__ = ["browser", "open_example", "project", "settle", "store", "visit"]


@pytest.fixture
def islib_run(tmp_path, capsys):
    """Runs `islib run --json`, and gives its exit code and its list of models."""

    def run(recipe, *arguments, out=tmp_path / "out", report=False):
        recipe.save(tmp_path / "recipe.json")
        options = ["--out", out, "--json", "--report" if report else "--no-report"]
        with pytest.raises(SystemExit) as end:
            main(["run", *map(str, [tmp_path / "recipe.json", *arguments, *options])])
        return end.value.code, json.loads(capsys.readouterr().out)["models"]

    return run
