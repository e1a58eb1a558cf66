"""The Lagrangian (column generation) bound, for points with a low effective dimension.

Give each point x any dual value λ. The pricing objective of a candidate centre c is
F(c) = Σ max(λ − |x − c|², 0), and the points with a positive term are active at c. A point's
squared distance to its centroid is at least λ less its term there, so every clustering into k
clusters has inertia at least Σ λ − k · max F. The public API calls the duals "prices".
"""
