"""The interactive figures, as plain functions of a `FigureState`. None imports Streamlit."""
