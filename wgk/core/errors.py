"""Exceptions for invalid input. Any other exception that wgk raises is a bug."""


class InputError(ValueError):
    """The input is invalid. The message names the cause.

    Examples
    --------
    >>> import wgk
    >>> try:
    ...     wgk.Clustering([[0], [1]], ["a"])
    ... except wgk.InputError as error:
    ...     print(error)
    There are 2 points but 1 labels.
    """


class LimitError(InputError):
    """The input is valid, but exceeds a documented size limit.

    Examples
    --------
    >>> import wgk
    >>> try:
    ...     wgk.Clustering(range(201), range(201))
    ... except wgk.LimitError as error:
    ...     print(error)
    Too many clusters: 201, and the limit is 200.
    """
