import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import islib_core as il
from islib_core.data.entries.check import examine_entries
from islib_core.data.entries.example import LABEL, example_ledger
from islib_core.data.entries.review import review_list
from islib_core.data.entries.scatter import tail_stretch
from islib_core.data.entries.settings import EntryChoices
from islib_core.data.entries.slips import nearest_undoings
from islib_core.reporting.figures.entries import entry_scores, fisher_boxplot

pytestmark = pytest.mark.filterwarnings("error")


def equation_3(date, values):
    classes, mean = [np.array([date]), values], np.append(values, date).mean()
    between = sum(len(each) * (each.mean() - mean) ** 2 for each in classes)
    return between / sum(len(each) * each.var() for each in classes)


def test_fisher_score_is_the_papers_equation_wherever_the_date_is():
    table = example_ledger(50).table
    frame = table.frame[table.tags]
    dates = frame.index.strftime("%Y%m%d").astype(int)
    expected = [equation_3(date, row) for date, row in zip(dates, frame.to_numpy(), strict=True)]
    for data in (frame, frame.reset_index(drop=True).assign(day=dates)):
        np.testing.assert_allclose(il.check_entries(data, "fisher")["score"], expected, rtol=1e-9)


def test_fisher_rules_and_their_charts():
    table = example_ledger(variation=0.02).table.without([LABEL])
    box, sigma = (
        examine_entries(table, method="fisher", fisher_rule=rule) for rule in ("boxplot", "sigma")
    )
    scores = box.entries["score"]
    first, third = scores.quantile([0.25, 0.75])
    assert box.entries["abnormal"].equals(scores < first - 1.5 * (third - first))
    assert sigma.entries["abnormal"].equals(scores < scores.mean() - scores.std(ddof=0))
    assert len(fisher_boxplot(box).data[1].y) == box.entries["abnormal"].sum() > 0
    assert [line.y[0] for line in entry_scores(box).data[2:]] == [box.limit, sigma.limit]


@given(
    st.integers(10_000, 10**8), st.integers(0, 3), st.integers(1, 3), st.sampled_from("123456789")
)
def test_every_slip_can_be_undone(number, decimals, place, digit):
    digits = str(number)
    tail = f".{'7' * decimals}"
    swapped = digits[:place] + digits[place + 1] + digits[place] + digits[place + 2 :]
    true = float(digits + tail)
    for typed in (
        digits[:place] + digit + digits[place:],
        digits[:place] + digits[place + 1 :],
        swapped,
    ):
        if typed != digits:
            assert nearest_undoings(float(typed + tail), decimals, true, 1)[0].value == true


def test_only_a_heavy_tail_is_stretched():
    rng = np.random.default_rng(0)
    normal, heavy = rng.standard_normal(8_000), rng.standard_t(3, 8_000)
    assert tail_stretch(normal) == 1
    assert tail_stretch(np.append(normal, rng.uniform(20, 1e4, 400))) == 1
    assert np.sum(heavy / tail_stretch(heavy) > 6) <= 1 < 30 < np.sum(heavy > 6)


@given(
    arrays(
        float,
        st.tuples(st.integers(20, 70), st.integers(1, 5)),
        elements=st.sampled_from([0, 1, -1, np.nan, 1e12]) | st.floats(-1e6, 1e6),
    ),
    st.sampled_from(["relations", "fisher"]),
)
def test_any_table_gets_finite_scores_or_a_clear_error(values, method):
    try:
        entries = il.check_entries(pd.DataFrame(values), method)
    except il.IslibError:
        return
    assert np.isfinite(entries["score"]).all()


def test_decisions_are_listed_by_row_number_with_the_entry():
    ledger = example_ledger()
    report, rows = examine_entries(ledger.table, label=LABEL), (ledger.slips.index + 1).tolist()
    choices = EntryChoices().deciding([1, *rows[:3]], "confirmed").deciding(rows[1:2], "dismissed")
    listed = review_list(report, choices.deciding(rows[2:3], "open"), ledger.table)
    assert listed.index.tolist() == [1, *rows]
    assert listed["decision"].head(4).tolist() == ["confirmed", "confirmed", "dismissed", "open"]
    for row, entry in listed.iloc[1:].iterrows():
        assert entry[entry["suspect_tag"]] == entry["entered"]
        assert entry["time"] == ledger.table.index[row - 1]


def test_column_names_stay_text_in_the_chart():
    frame = example_ledger().table.frame.rename(columns=lambda name: f"<b>{name}")
    assert all(
        name.startswith("&lt;b&gt;") for name in entry_scores(examine_entries(frame)).data[1].text
    )
