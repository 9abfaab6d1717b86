import json

import pandas as pd
import pytest

from islib_core.cli.main import app, main
from islib_core.data.entries.example import LABEL, example_ledger


@pytest.fixture
def ledger_file(tmp_path):
    """Newest entry first, so that row numbers differ from the order of time."""
    example_ledger().table.frame.iloc[::-1].to_csv(tmp_path / "ledger.csv")
    return tmp_path / "ledger.csv"


def test_the_list_points_at_the_lines_of_the_file(ledger_file, tmp_path, capsys):
    out = tmp_path / "wrong.xlsx"
    app(
        ["entries", str(ledger_file), "--label", LABEL, "--out", str(out), "--json"],
        standalone_mode=False,
    )
    result = json.loads(capsys.readouterr().out)
    lines = ledger_file.read_text(encoding="utf-8").splitlines()
    wrong = [number for number, line in enumerate(lines, 1) if line.endswith(",yes")]
    assert (result["precision"], result["recall"]) == (1, 1)
    assert [entry["row"] for entry in result["entries"]] == wrong
    assert pd.read_excel(out, engine="calamine")["row"].tolist() == wrong


def test_people_see_every_digit(ledger_file, capsys):
    app(["entries", str(ledger_file), "--ignore", LABEL], standalone_mode=False)
    printed = capsys.readouterr().out
    assert "12 of 2,000 entries look wrong" in printed
    assert all(f"{value:.12g}" in printed for value in example_ledger().slips["true"])


def test_the_ledger_is_never_overwritten(ledger_file, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["entries", str(ledger_file), "--out", str(ledger_file)])
    assert "is an input" in capsys.readouterr().err
