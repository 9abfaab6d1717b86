import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def test_requirements_pin_what_the_project_declares():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    needs = [Requirement(each) for each in declared]
    assert set(pins) == {"pytest", *(need.name for need in needs)}
    assert all(pins[need.name] in need.specifier for need in needs)
