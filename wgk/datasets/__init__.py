"""Generated, derived and painted data sets."""
