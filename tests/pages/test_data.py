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
