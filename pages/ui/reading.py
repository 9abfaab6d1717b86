"""What the reader understood, the form that corrects it, and the question it may have to ask."""

import streamlit as st

from islib_core.data.reading import description
from islib_core.data.reading.settings import ReadOptions
from islib_core.data.table import TagTable
from islib_core.errors import AmbiguousInput
from pages.ui.forms import differences
from pages.ui.text import notes, plain
from pages.ui.workspace import decide, workspace

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 200
_HEADINGS = {
    "name": "Column",
    "kind": "Kind",
    "unit": "Unit",
    "description": "Description",
    "bad_states": "Bad states",
    "commonest_state": "Commonest bad state",
}


def reading_preview(table: TagTable, options: ReadOptions) -> None:
    st.subheader("How the file was read", anchor=False)
    notes(table.notes, most=8)
    rows, columns, decisions = st.tabs(["First rows", "Columns and units", "Decisions"])
    with rows:
        first = table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
        st.dataframe(first.set_axis(first.index.astype(str)), height=250, placeholder="")
        if table.frame.shape[1] > _PREVIEW_COLUMNS:
            st.caption(f"The first {_PREVIEW_COLUMNS} of {table.frame.shape[1]:,} columns.")
    with columns:
        st.dataframe(description.columns(table), height=250, column_config=_HEADINGS)
    with decisions:
        st.dataframe(description.decisions(table, options), hide_index=True)
    _corrections("Correct how the file is read", list(table.frame.columns))


def reading_question(question: AmbiguousInput, options: ReadOptions) -> None:
    st.subheader("One question about this file", anchor=False)
    # The message ends by naming the option to set, which the buttons do here.
    st.write(plain(str(question).partition(" Set the read option")[0]))
    with st.container(horizontal=True):
        for wording, value in question.choices.items():
            answered = options.changed(**{question.option: value})
            parts = {"what": differences(options, answered), "read": answered}
            st.button(plain(wording), key=f"answer:{value}", on_click=decide, kwargs=parts)
    st.caption("The answer is kept in the recipe and in saved models, for the next export.")
    _corrections("Other read options", [])


def _corrections(title: str, columns: list[str]) -> None:
    if work := workspace():
        work.settings("read", title, without=("usual_date_order", "usual_decimal"), tags=columns)
