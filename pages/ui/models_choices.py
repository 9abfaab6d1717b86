"""Which models to train, and which one to take away."""

import streamlit as st

from islib_core.monitoring.comparison import Comparison
from islib_core.monitoring.comparison_settings import MODEL_TITLES, VARIANT_TITLES, suitable_models
from islib_core.workflow.steps import COMPARISON
from pages.ui.downloads import download
from pages.ui.forms import differences
from pages.ui.text import notes, plain, problem
from pages.ui.workspace import Workspace, decide


def choose_candidates(work: Workspace) -> None:
    """A form, so that several ticks start one training."""
    settings, target = work.recipe.models, work.recipe.goal.target
    st.subheader("What to compare", anchor=False)
    with st.form(work.key("candidates"), border=False):
        models = st.pills(
            "Models",
            suitable_models(target),
            selection_mode="multi",
            default=settings.models_for(target),
            format_func=MODEL_TITLES.__getitem__,
        )
        variants = st.pills(
            "Trained on",
            list(VARIANT_TITLES),
            selection_mode="multi",
            default=list(settings.variants),
            format_func=lambda variant: VARIANT_TITLES[variant].capitalize(),
            help=type(settings).model_fields["variants"].description,
        )
        if not st.form_submit_button("Train and compare"):
            return
    if not (models and variants):
        problem("Tick at least one model, and at least one kind of data to train it on.")
        return
    chosen = settings.changed(models=models, variants=variants)
    if chosen != settings:
        decide(differences(settings, chosen), models=chosen)
    else:
        work.project.start(COMPARISON)  # The same choice again, as after a cancelled run.
    st.rerun()


def download_model(comparison: Comparison, project_name: str) -> None:
    st.subheader("Take a model", anchor=False)
    names, recommended = list(comparison.monitors), comparison.recommended
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.selectbox(
        "Model",
        names,
        names.index(recommended),
        lambda name: f"{name} (recommended)" if name == recommended else name,
        help="The recommendation is made without the test rows, so its test figures stay honest. "
        "If reduction hurt, take the model on the full data.",
        width=440,
    )
    monitor = comparison.monitors[name]
    with row:
        file_name = f"{project_name} {name.replace(',', '')}.islib"
        download("Download the model", file_name, monitor.save, type="primary")
    st.caption(plain(monitor.summary))
    notes(monitor.notes)
