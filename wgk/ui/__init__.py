"""The Streamlit app: state, server, widgets, and one feature per page."""
