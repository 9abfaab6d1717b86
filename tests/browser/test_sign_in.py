"""Who sees which projects on a shared server. Every server here listens on loopback."""

import time

import pytest
from playwright.sync_api import expect

from islib_core.workflow.store import Store
from tests.dashboard import free_port, go, serving, settle
from tests.handover.provider import providing
from tests.handover.support import export, guarded_tab, loopback_only, sign_in_file, small_plant

expect.set_options(timeout=60_000)


@pytest.fixture
def tab(browser):
    def open_tab(address):
        page, outside = guarded_tab(browser)
        opened.append((page, outside))
        page.goto(address)
        settle(page)
        return page

    opened = []
    yield open_tab
    for page, outside in opened:
        page.close()
        assert outside == []


def upload(page, path):
    """Make a project, and give its link."""
    page.locator("input[type=file]").first.set_input_files(export(path, small_plant(rows=300)))
    page.wait_for_url("**project=*")
    settle(page)
    return page.url


def listed(page):
    go(page, "Projects")
    return page.get_by_test_id("stMain").inner_text()


def sign_in(page, user):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name=user).click()
    page.get_by_role("button", name=f"Sign out {user}").wait_for()
    settle(page)
    return page


def test_signed_in_users_see_only_their_own_projects(tab, islib_home, tmp_path):
    port, log = free_port(), tmp_path / "outside.log"
    with providing() as metadata:
        back = f"http://127.0.0.1:{port}/oauth2callback"
        secrets = sign_in_file(tmp_path, redirect_uri=back, server_metadata_url=metadata)
        command = loopback_only(log, "islib_core")
        with serving(islib_home, "--sign-in", secrets, command=command, port=port) as (address, _):
            ana = sign_in(tab(address), "Ana")
            link = upload(ana, tmp_path / "reformer.csv")

            ben = tab(link.replace("/?", "/export?"))
            assert ben.get_by_test_id("stMain").inner_text().split() == ["ISLib", "Sign", "in"]
            sign_in(ben, "Ben").goto(link)
            expect(ben.get_by_text("There is no such project")).to_be_visible()
            settle(ben)
            upload(ben, tmp_path / "boiler.csv")
            assert "boiler" in listed(ben)
            assert "reformer" not in ben.content()
            assert "boiler" not in listed(ana)

            ben.get_by_role("button", name="Sign out").click()
            projects = listed(sign_in(ben, "Ana"))
            assert "reformer" in projects
            assert "boiler" not in projects

            secrets.write_text("damaged [")
            deadline = time.time() + 60  # The server notices within moments, but not at once.
            stranger = tab(link)
            while stranger.get_by_role("button", name="Sign in").count() and time.time() < deadline:
                stranger.reload()
                settle(stranger)
            expect(stranger.get_by_text("sign-in file is damaged")).to_be_visible()
            assert "reformer" not in stranger.content()
    assert log.read_text() == ""


def test_without_sign_in_a_project_is_found_only_by_its_link(tab, islib_home, tmp_path):
    owned = Store(islib_home / "projects").create([export(tmp_path / "own.csv", small_plant())])
    with serving(islib_home, "--allow-host", "islib.plant.example") as (address, _):
        link = upload(tab(address), tmp_path / "reformer.csv")
        stranger = tab(f"{address}/?project={owned.id}")
        expect(stranger.get_by_text("There is no such project")).to_be_visible()
        assert "There are no projects yet" in listed(stranger)
        assert "reformer" in listed(tab(link))
