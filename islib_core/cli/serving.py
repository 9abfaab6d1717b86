"""Who can reach the dashboard, as flags for Streamlit."""

import re
import sys
import tomllib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from islib_core.errors import SettingsError, listed

LOOPBACK = ("localhost", "127.0.0.1", "::1")
SIGN_IN_VARIABLE = "ISLIB_SIGN_IN"

_EVERY_NETWORK = ("0.0.0.0", "::")
_NAME = re.compile(r"(\*\.)?\w[\w.-]*|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*")
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_SECRET = 32

# Flags outrank STREAMLIT_* variables and config files, which may be meant for some other app.
_ALWAYS = (
    "--browser.gatherUsageStats=false",
    "--server.enableCORS=true",
    "--server.enableXsrfProtection=true",
    "--server.enableAgentApi=false",
    "--client.showErrorDetails=none",
)


def server_flags(
    host: str, allowed: Sequence[str], sign_in: Path | None, browser: bool
) -> list[str]:
    """Listen on `host`, and answer only to this machine's own names and the `allowed` ones."""
    names = [*([_sign_in_host(sign_in)] if sign_in else []), *allowed]
    if wrong := [name for name in (host, *names) if not _NAME.fullmatch(name)]:
        raise SettingsError(
            f"{listed(wrong)} is not a host. Give a name or an address, with no scheme or port."
        )
    names += [] if host in _EVERY_NETWORK else [host]
    if not names:
        raise SettingsError(
            f"To listen on {host}, say which name people will type, such as "
            "--allow-host islib.plant.example."
        )
    shared = not {host, *names} <= set(LOOPBACK)
    if shared and not sign_in:
        print(
            "Others can reach this server. Without sign-in, anyone who has a project's link can "
            "open it.",
            file=sys.stderr,
        )
    shown = next((name for name in names if "*" not in name), "localhost")
    return [
        *_ALWAYS,
        f"--server.address={host}",
        *(f"--server.allowedHosts={name}" for name in dict.fromkeys([*names, *LOOPBACK])),
        # Without an address to print, Streamlit asks an outside service for this machine's.
        f"--browser.serverAddress={f'[{shown}]' if ':' in shown else shown}",
        *([f"--secrets.files={sign_in.resolve()}"] if sign_in else []),
        *(["--server.headless=true"] if shared or not browser else []),
    ]


def _sign_in_host(path: Path) -> str:
    """The name that the provider sends people back to. A faulty set-up is refused at the start."""
    if not find_spec("authlib"):
        raise SettingsError("Sign-in needs Authlib. Install ISLib with its 'sign-in' extra.")
    if path.suffix != ".toml":
        raise SettingsError(f"End the name of '{path.name}' in .toml.")
    try:
        auth = dict(tomllib.loads(path.read_text(encoding="utf-8")).get("auth", {}))
        host = urlsplit(str(auth.get("redirect_uri"))).hostname
    except (OSError, ValueError, TypeError) as error:
        raise SettingsError(f"'{path.name}' cannot be read as TOML: {error}.") from error
    if missing := [key for key in _AUTH_KEYS if not auth.get(key)]:
        raise SettingsError(f"The [auth] table of '{path.name}' needs {listed(missing)}.")
    if len(str(auth["cookie_secret"])) < _SHORTEST_SECRET:
        raise SettingsError(
            f"Whoever guesses 'cookie_secret' can pose as any user. Give it at least "
            f"{_SHORTEST_SECRET} random characters."
        )
    if not host or not str(auth["redirect_uri"]).endswith("/oauth2callback"):
        raise SettingsError("'redirect_uri' must be this server's address and /oauth2callback.")
    return host
