"""`python loopback_only.py LOG MODULE ARGUMENT...` runs a module that cannot leave loopback.

A look-up or connection for any other host is stopped before it is made, and noted in LOG.
"""

import os
import runpy
import sys
from pathlib import Path

LOOPBACK = {"localhost", "127.0.0.1", "::1", None}


def note(what):
    with log.open("a", encoding="utf-8") as stream:
        print(what, file=stream)


def guard(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in LOOPBACK:
        note(f"{event} {host}")
        raise OSError("only loopback may be used")


if __name__ == "__main__":
    _, log, module, *arguments = sys.argv
    log = Path(log)
    log.touch()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    sys.addaudithook(guard)
    if module == "dask":
        import distributed.utils

        distributed.utils._get_ip = lambda *_, **__: "127.0.0.1"
    else:
        from streamlit import net_util

        net_util.get_external_ip = lambda: note("asked for the external address")
        net_util.get_internal_ip = lambda: note("asked for the internal address")
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")
