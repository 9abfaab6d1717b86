"""Loading pandas, Plotly and the steps while a new user reads the first page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread

_loader = Thread(target=import_module, args=("pages.ui.data_overview",), daemon=True)


@contextmanager
def warming_up() -> Iterator[None]:
    """Start loading after the first run. Later runs wait, so none meets a half-loaded library."""
    if _loader.is_alive():
        _loader.join()
    yield
    with suppress(RuntimeError):  # An earlier run has started it.
        _loader.start()
