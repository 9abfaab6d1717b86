"""A real scheduler and two workers, all on loopback."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import pytest

from islib_core.data.example import TARGET
from tests.dashboard import ROOT, free_port
from tests.handover.support import RECIPE, export, loopback_only, small_plant

distributed = pytest.importorskip("distributed")
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path):
    """A client, and the workers' processes by name."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def dask(*arguments):
            command = [*loopback_only(tmp_path / "outside.log", "dask"), *arguments, *LOCAL]
            process = stack.enter_context(subprocess.Popen(command, cwd=ROOT))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", str(port))
        workers = {
            name: dask("worker", address, "--name", name, "--nthreads", "1", "--no-nanny")
            for name in ("one", "two")
        }
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers


def kill_a_busy_worker(client, workers):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        for address, busy in client.run(
            lambda dask_worker: dask_worker.state.executing_count
        ).items():
            if busy:
                victim = workers[client.scheduler_info()["workers"][address]["name"]]
                victim.kill()
                return victim.wait()
        time.sleep(0.05)
    raise AssertionError("no worker became busy")


def test_a_cluster_that_loses_a_worker_equals_local_cores(cluster, islib_run, tmp_path):
    client, workers = cluster
    files = [export(tmp_path / f"unit{seed}.csv", small_plant(seed)) for seed in range(3)]
    arguments = (
        *files,
        tmp_path / "gone.csv",
        "--target",
        TARGET,
        "--target",
        "FI-402 Product flow",
    )
    there, here = tmp_path / "cluster", tmp_path / "local"
    with ThreadPoolExecutor() as background:
        killed = background.submit(kill_a_busy_worker, client, workers)
        _, remote = islib_run(
            RECIPE, *arguments, "--scheduler", client.scheduler.address, out=there
        )
    _, local = islib_run(RECIPE, *arguments, out=here)

    assert killed.result() != 0
    assert len(client.nthreads()) == 1
    assert [model["status"] == "failed" for model in remote] == [False] * 6 + [True] * 2
    pd.testing.assert_frame_equal(
        *(pd.DataFrame(each).drop(columns="status") for each in (remote, local)), rtol=1e-9
    )
    for model in local[:6]:
        for name in ("reduced.csv", "inputs.csv", "scores.csv"):
            tables = (pd.read_csv(out / model["folder"] / name) for out in (there, here))
            pd.testing.assert_frame_equal(*tables, rtol=1e-9)
    assert (tmp_path / "outside.log").read_text() == ""
