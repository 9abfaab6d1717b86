"""Plotly figures, one module for each step. They draw results and compute none."""
