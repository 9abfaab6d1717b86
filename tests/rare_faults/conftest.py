import pytest

from islib_core.rare_faults.example import example_boiler
from islib_core.rare_faults.study import study_faults


@pytest.fixture(scope="session")
def boiler():
    return example_boiler()


@pytest.fixture(scope="session")
def study(boiler):
    frame = boiler.table.frame
    return study_faults(frame.iloc[:2_400], frame.iloc[2_400:], **dict(boiler.settings))
