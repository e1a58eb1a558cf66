"""Consistency transforms, and the comparison of distances before and after one."""
