def test_export_without_data_links_back(visit):
    assert "no data yet" in visit("export").info[0].value


def test_export_says_which_period_it_covers(visit, project):
    page = visit("export", project)
    assert "covering 2025-03-01" in page.main.markdown[0].value.replace("\\", "")
    labels = {button.proto.label for button in page.get("download_button")}
    assert {"CSV", "Excel", "Parquet"} <= labels


def test_projects_without_any(visit):
    assert "no projects" in visit("projects").main.markdown[0].value


def test_a_project_is_renamed_duplicated_and_deleted(visit, settle, project, store):
    page = visit("projects", project)
    page.text_input[0].set_value("Unit 4")
    settle(page).button(key=f"copy:{project.id}").click()
    settle(page).button(key=f"delete:{project.id}").click()
    settle(page)
    assert [listing.name for listing in store.listing(store.ids())] == ["Unit 4 (copy)"]
    assert page.dataframe[0].value["Decision"].tolist()[0] == "Copied from Unit 4"


def test_the_address_of_a_deleted_project_gets_a_message(visit, project, store):
    project.resume()
    project.job.wait()
    store.delete(project.id)
    assert "no such project" in visit("data", project).warning[0].value
