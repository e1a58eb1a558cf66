"""Baseline: a conventional Streamlit page that moves a cluster, refits k-means and plots it."""

import numpy as np
import plotly.express as px
import streamlit as st
from sklearn.cluster import KMeans

dim = int(st.query_params.get("dim", 2))
point_count = int(st.query_params.get("n", 300))
shift = st.slider("Move cluster 0", 0, 100, 50)
centroids = np.array([[shift / 20 - 5, -3, 0], [5, -3, 0], [0, 5, 0]])[:, :dim]
noise = np.random.default_rng(0).normal(0, 0.7, (3, point_count // 3, dim))
points = (centroids[:, None] + noise).reshape(-1, dim)
labels = KMeans(3, n_init=10, random_state=0).fit_predict(points)
plot_scatter = px.scatter if dim == 2 else px.scatter_3d
coordinates = dict(zip("xyz", points.T, strict=False))
figure = plot_scatter(**coordinates, color=labels.astype(str), title=f"shift {shift}")
st.plotly_chart(figure, key="chart")
