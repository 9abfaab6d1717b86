from io import BytesIO

from islib_core.data.example import example_plant
from islib_core.workflow.recipe import Recipe


def upload(page, content, name="export.csv"):
    uploader = next(each for each in page.file_uploader if each.label == "Historian files")
    uploader.set_value([(name, content, "text/csv")])
    return page


def button(page, label):
    return next(each for each in page.button if each.label == label)


def words(elements):
    return " ".join(each.value for each in elements).replace("\\", "")


def test_the_example_opens_with_one_click(visit, settle, store):
    page = visit("data")
    button(page, "Example plant").click()
    assert "8,640 rows of 15 tags" in words(settle(page).markdown)
    assert "Testing on 1,728 rows" in words(page.caption)
    assert store.ids() == [page.session_state["project"]]


def test_the_goal_and_test_period_are_saved(visit, settle, project):
    page = visit("data", project)
    page.radio(key="goal").set_value("Monitor all tags")
    settle(page).slider(key="test_share").set_value(50)
    assert "Testing on 4,320 rows" in words(settle(page).caption)
    assert (project.state.recipe.goal.target, project.state.recipe.goal.test_share) == (None, 0.5)


def test_a_bad_upload_leaves_the_open_project_as_it_was(visit, settle, project, store):
    page = settle(upload(visit("data", project), b"a,b\n1,2\n3,5\n"))
    assert "Too few rows" in words(page.error)
    assert store.ids() == [page.session_state["project"]] == [project.id]


def test_ambiguous_dates_are_asked_about(visit, settle):
    rows = "".join(f"09/12/2017 10:{minute:02},{minute},{minute % 7}\n" for minute in range(60))
    page = settle(upload(visit("data"), f"Time,a,b\n{rows}".encode()))
    next(each for each in page.button if "September" in each.label).click()
    assert "2017-09-12 10:00" in words(settle(page).markdown)


def test_undo_in_the_sidebar_restores_the_widget(visit, settle, project):
    page = visit("data", project)
    page.slider(key="test_share").set_value(50)
    button(settle(page), "Undo").click()
    assert settle(page).slider(key="test_share").value == 20


def test_a_second_tab_cannot_overwrite_unseen(visit, settle, project):
    first, second = visit("data", project), visit("data", project)
    settle(first.slider(key="test_share").set_value(50).root)
    second.slider(key="test_share").set_value(10).run()
    assert "another tab" in words(second.warning)
    assert project.state.recipe.goal.test_share == 0.5
    assert second.slider(key="test_share").value == 50


def test_run_all_steps_marks_each_done_and_a_change_marks_it_stale(visit, settle, project):
    def badges(word):
        return sum(word in link.proto.label for link in page.sidebar.get("page_link"))

    page = visit("data", project)
    button(page, "Run all steps").click()
    settle(page)
    assert badges("done") == 6
    project.decide("test", variables={"max_lag": 2}, skipped=["window"])
    page = visit("data", project)
    assert (badges("done"), badges("skipped"), badges("stale")) == (3, 1, 2)


def test_a_recipe_with_an_unknown_target_says_so(visit, project):
    project.decide("test", goal=Recipe().goal.changed(target="AI-999"))
    assert "no tag 'AI-999'" in words(visit("data", project).error)


def test_a_test_file_is_read_before_it_is_accepted(visit, settle, project):
    def offer(content):
        uploader = next(each for each in page.file_uploader if "separate" in each.label)
        uploader.set_value([("later.csv", content, "text/csv")])
        return words(settle(page).error)

    page = visit("data", project)
    assert "empty" in offer(b"")
    assert "none of this data's tags" in offer(b"a,b\n1,2\n3,5\n")
    assert "Product impurity" in offer(b"FI-101 Feed flow,b\n1,2\n3,5\n")
    assert not project.state.test_files
    assert not offer(example_plant().table.frame.tail(300).to_csv().encode())
    assert "Testing on 300 rows" in words(page.caption)


def test_inputs_ticked_for_one_target_do_not_pass_to_the_next(visit, settle, project):
    project.decide("Force", variables={"forced_tags": ["FI-101 Feed flow"]})
    before = project.state.recipe
    page = visit("data", project)
    page.selectbox(key="target").set_value("FI-101 Feed flow")
    assert "do not apply to this target" in words(settle(page).warning)
    assert project.state.recipe.variables.forced_tags == ()
    button(page, "Undo").click()
    settle(page)
    assert project.state.recipe == before


def test_what_a_recipe_loses_on_other_data_is_shown(visit, settle):
    recipe = Recipe(goal={"label": "Fault"}, made_on="other", known_tags=("a", "gone"))
    saved = BytesIO()
    recipe.save(saved)
    page = visit("data")
    uploader = next(each for each in page.file_uploader if "recipe" in each.label)
    uploader.set_value(("recipe.json", saved.getvalue(), "application/json"))
    rows = "".join(f"{row % 11},{row % 7}\n" for row in range(200))
    said = words(settle(upload(page, f"a,b\n{rows}".encode())).warning)
    assert "Missing from this data: 'gone'" in said
    assert "no label column 'Fault'" in said


def test_a_column_that_looks_like_a_label_is_offered_as_one(visit, settle):
    rows = "".join(f"{row % 11},{row % 7},{int(row > 180)}\n" for row in range(200))
    page = settle(upload(visit("data"), f"a,b,anomaly\n{rows}".encode()))
    button(page, "Use it as the fault label").click()
    assert settle(page).selectbox(key="label").value == "anomaly"
    assert not page.info


def test_a_failure_links_to_the_page_that_can_mend_it(visit, project):
    def links(name):
        return [link.proto.label for link in visit(name, project).main.get("page_link")]

    project.decide("Target", goal={"target": "no such tag"})
    assert "Put this right on the Data page" in links("health")
    assert "Put this right on the Data page" not in links("data")
