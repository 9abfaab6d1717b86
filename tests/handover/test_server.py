import socket

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from islib_core.cli.serving import server_flags
from islib_core.errors import SettingsError
from tests.dashboard import serving
from tests.handover.support import loopback_only, sign_in_file


def values(flags, name):
    return [flag.partition("=")[2] for flag in flags if flag.startswith(f"--{name}=")]


def test_by_default_only_loopback_names_are_served(capsys):
    flags = server_flags("127.0.0.1", [], None, browser=True)
    assert set(values(flags, "server.allowedHosts")) == {"localhost", "127.0.0.1", "::1"}
    assert not values(flags, "server.headless")
    assert not capsys.readouterr().err


def test_every_network_needs_a_name_and_warns_without_sign_in(capsys, tmp_path):
    with pytest.raises(SettingsError, match="--allow-host"):
        server_flags("0.0.0.0", [], None, True)
    flags = server_flags("0.0.0.0", ["islib.plant.example"], None, True)
    assert values(flags, "browser.serverAddress") == ["islib.plant.example"]
    assert "Without sign-in" in capsys.readouterr().err
    flags = server_flags("0.0.0.0", [], sign_in_file(tmp_path), True)
    assert "islib.plant.example" in values(flags, "server.allowedHosts")
    assert not capsys.readouterr().err


@pytest.mark.parametrize("name", ["", "*", "http://a.example", "a.example:80"])
def test_what_is_not_a_host_is_refused(name):
    for host, allowed in ((name, []), ("127.0.0.1", [name])):
        with pytest.raises(SettingsError, match="is not a host"):
            server_flags(host, allowed, None, True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"client_id": ""}, "needs 'client_id'"),
        ({"cookie_secret": "xxx"}, "32 random"),
        ({"redirect_uri": "https://islib.plant.example"}, "oauth2callback"),
        ({"client_secret": '"'}, "cannot be read"),
    ],
)
def test_a_faulty_sign_in_file_stops_the_start(tmp_path, change, words):
    with pytest.raises(SettingsError, match=words):
        server_flags("127.0.0.1", [], sign_in_file(tmp_path, **change), True)


def admitted(port, host, origin):
    """Whether the server on loopback accepts a session with these headers."""
    with socket.create_connection(("127.0.0.1", port)) as local:
        try:
            with connect(f"ws://{host}:{port}/_stcore/stream", sock=local, origin=origin):
                return True
        except InvalidStatus:
            return False


def test_the_server_stays_private_whatever_the_folder_and_environment_say(tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text(
        '[server]\nallowedHosts = ["*"]\ncorsAllowedOrigins = ["http://other.invalid"]\n'
    )
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "::1")
    monkeypatch.setenv("STREAMLIT_SERVER_ENABLE_CORS", "false")
    log = tmp_path / "outside.log"
    with serving(tmp_path, command=loopback_only(log, "islib_core"), cwd=tmp_path) as (
        address,
        server,
    ):
        sockets = psutil.Process(server.pid).net_connections()
        ((ip, port),) = (each.laddr for each in sockets if each.status == psutil.CONN_LISTEN)
        assert ip == "127.0.0.1"
        assert admitted(port, "127.0.0.1", address)
        assert not admitted(port, "127.0.0.1", "http://other.invalid")
        assert not admitted(port, "other.invalid", f"http://other.invalid:{port}")
    assert log.read_text() == ""
