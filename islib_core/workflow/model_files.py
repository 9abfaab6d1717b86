"""Opening a saved model of either kind."""

from typing import TYPE_CHECKING

from islib_core.archive import open_archive, read_arrays
from islib_core.files import Destination
from islib_core.monitoring import storage as monitors
from islib_core.rare_faults import storage as classifiers

if TYPE_CHECKING:
    from islib_core.monitoring.monitor import Monitor
    from islib_core.rare_faults.classifier import Classifier


def load_monitor(source: Destination) -> "Monitor | Classifier":
    """The monitor, soft sensor or classifier that `save` wrote. No code in the file is run."""
    versions = {"monitor": monitors.FORMAT_VERSION, "classifier": classifiers.FORMAT_VERSION}
    with open_archive(source, versions) as (kind, manifest, archive):
        restore = monitors.restore if kind == "monitor" else classifiers.restore
        return restore(manifest, read_arrays(archive))
