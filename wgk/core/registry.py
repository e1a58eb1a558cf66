"""A dictionary of named entries with its own docstring."""


class Registry[Entry](dict[str, Entry]):
    """A `dict` whose instances accept a `__doc__` attribute, which `help` displays."""
