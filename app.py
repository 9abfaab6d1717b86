"""The dashboard's pages. Start it with `islib`."""

import streamlit as st

from pages.ui.frame import Page, show

PAGES = {
    "Build a model": [
        Page("data", "Data", step="data"),
        Page("health", "Health", step="clean"),
        Page("regions", "Regions", step="regions"),
        Page("window", "Window", step="window"),
        Page("variables", "Variables", step="variables"),
        Page("models", "Models", step="comparison"),
        Page("export", "Export", icon="download"),
    ],
    "Other tools": [
        Page("monitor", "Monitor", icon="monitor_heart"),
        Page("entries", "Entries", icon="fact_check"),
        Page("rare_faults", "Rare faults", icon="troubleshoot"),
        Page("projects", "Projects", icon="folder_open"),
    ],
}


def main() -> None:
    show(PAGES)


app = st.App(main)
