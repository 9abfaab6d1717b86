import os

import pytest

from tests.dashboard import browsing, chromium


@pytest.fixture(scope="module")
def browser():
    if chromium() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with browsing() as running:
        yield running
