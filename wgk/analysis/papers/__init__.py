"""The mathematics behind the figures that illustrate the two papers."""
