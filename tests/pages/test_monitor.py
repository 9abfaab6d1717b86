from io import BytesIO

import pytest

import islib_core as il
from islib_core.workflow import steps


@pytest.fixture(scope="module")
def monitor(plant):
    return il.train(plant.table.without([plant.fault_label]).take(slice(5000)))


@pytest.fixture
def upload(visit, settle):
    """The page without a project, given a model and an export."""

    def upload_them(model, export, **options):
        saved = BytesIO()
        model.save(saved)
        page = visit("monitor")
        page.file_uploader[0].set_value(("unit.islib", saved.getvalue(), "application/zip"))
        page.file_uploader[1].set_value(
            [("new.csv", export.to_csv(**options).encode(), "text/csv")]
        )
        return settle(page)

    return upload_them


def said(page):
    return " ".join(each.value for each in [*page.main.markdown, *page.error]).replace("\\", "")


def test_without_a_project_it_asks_for_two_files(visit):
    assert [each.label for each in visit("monitor").file_uploader] == [
        "Model file",
        "Export to score",
    ]


def test_an_uploaded_monitor_explains_the_fault(upload, monitor, plant):
    page = upload(monitor, plant.table.frame.iloc[7500:8000])
    assert plant.target in page.dataframe[0].value["leading_tags"].iloc[0]
    assert "of the statistic" in said(page)
    assert len(page.get("plotly_chart")) == 3 and len(page.get("download_button")) == 2


def test_an_uploaded_classifier_lists_its_events(upload, plant):
    recent = plant.table.take(slice(7000, None))
    classifier = il.train_classifier(recent, plant.fault_label, "class-weights", centres=10)
    events = upload(classifier, recent.frame).dataframe[0].value
    assert events["rows"].sum() == classifier.score(recent)["alarm"].sum() > 0


def test_a_missing_tag_is_named(upload, monitor, plant):
    assert "needs 'FI-101 Feed flow'" in said(upload(monitor, plant.table.frame.iloc[:100, 1:]))


def test_an_ambiguous_date_is_asked_about(upload, settle, monitor, plant):
    page = upload(monitor, plant.table.frame.iloc[:100], date_format="%d/%m/%Y %H:%M")
    assert not page.get("plotly_chart")
    page.main.button[0].click()
    assert "100 rows" in said(settle(page))


def test_a_foreign_file_is_refused(visit, settle):
    page = visit("monitor")
    page.file_uploader[0].set_value(("notes.txt", b"not a model", "text/plain"))
    assert "not an ISLib" in said(settle(page))


def test_a_projects_model_is_tried_on_its_test_period(visit, project, plant):
    project.start(steps.COMPARISON).wait()
    page = visit("monitor", project)
    assert page.main.selectbox[0].value == project.analysis.comparison.recommended
    assert "1,728 rows" in said(page) and f"'{plant.target}' typically reads" in said(page)
