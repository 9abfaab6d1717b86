"""What the tests of replay, report and server share."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

from islib_core.data.example import TARGET, example_plant
from islib_core.workflow.recipe import Recipe

RECIPE = Recipe.of(goal={"target": TARGET, "label": "Fault"})
QUICK = RECIPE.changed(skipped=["regions", "window", "variables"])

# Each would become a request, markup, a formula or code if it were not kept as text. The hosts
# are under .invalid, which never resolves.
AWKWARD = (
    "![x](http://a.invalid/p.png) **b**",
    "<img src=http://b.invalid/p><i>i</i>",
    "$x^2$ $$y$$ %{y} `c`",
    "[l](http://c.invalid) www.d.invalid",
    ":smile: :red[r] :material/home:",
    '=HYPERLINK("http://e.invalid")',
    "</script><script>ran=1</script>",
    "'''\"\"\" {{7*7}} \\n a@f.invalid",
    "<a href='http://g.invalid'>a</a>",
    "FIC_101*",
    "-dP",
)


def small_plant(seed=0, rows=1_500):
    return example_plant(rows, seed=seed).table.frame


def export(path, frame):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path)
    return path


def awkward_plant(rows=2_000):
    """The example under awkward names, and its target's name. The first three drive the target."""
    plant = example_plant(rows)
    first = [*(tag for tag, _ in plant.drivers), plant.target, plant.frozen_tag]
    tags = dict.fromkeys([*first, *plant.table.tags])
    names = dict(zip(tags, AWKWARD, strict=False))
    return plant.table.frame.rename(columns=names), names[plant.target]


def loopback_only(log, module):
    """The start of a command that runs `module` without any way off this machine."""
    return (sys.executable, str(Path(__file__).with_name("loopback_only.py")), str(log), module)


def sign_in_file(folder, **changes):
    auth = {
        "redirect_uri": "https://islib.plant.example/oauth2callback",
        "cookie_secret": "s" * 40,
        "client_id": "islib",
        "client_secret": "secret",
        "server_metadata_url": "https://login.plant.example/.well-known/openid-configuration",
    }
    lines = [f'{key} = "{value}"' for key, value in {**auth, **changes}.items()]
    (folder / "sign-in.toml").write_text("\n".join(["[auth]", *lines]))
    return folder / "sign-in.toml"


def guarded_tab(browser):
    """A tab that aborts every request for another host, and the list of those requests."""
    page, outside = browser.new_page(viewport={"width": 1366, "height": 1400}), []
    page.set_default_timeout(120_000)

    def abort(route):
        outside.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), abort)
    return page, outside
