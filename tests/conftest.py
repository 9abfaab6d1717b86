import os
from pathlib import Path

import pytest
from hypothesis import settings

from islib_core.data.example import example_plant

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public plant data, which is not part of the repository."""
    folder = os.environ.get("ISLIB_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set ISLIB_DATA to the folder of public plant data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def plant():
    return example_plant()


@pytest.fixture(autouse=True)
def islib_home(tmp_path, monkeypatch):
    """Keep every test's projects out of the user's own folder."""
    home = tmp_path / "islib-home"
    monkeypatch.setenv("ISLIB_HOME", str(home))
    return home
