"""Baseline: a minimal Streamlit rerun. With `?chart`, a minimal first paint of a Plotly chart."""

import streamlit as st

st.text(st.checkbox("Flip"))
st.text(st.slider("Slide", 0, 100))
if "chart" in st.query_params:
    st.plotly_chart({"data": [{"type": "scatter", "x": [0, 1], "y": [0, 1]}]})
