"""The Sweep page: the distance that each guarantee needs, as one parameter varies."""
