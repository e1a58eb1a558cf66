"""Lower bounds on the inertia of every clustering into k clusters. None requires a gap."""
