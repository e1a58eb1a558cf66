"""A read-only mapping, for the fields of immutable results."""

from collections.abc import Iterator, Mapping


class FrozenMapping[Key, Value](Mapping[Key, Value]):
    """A read-only copy of a mapping. Unlike `types.MappingProxyType`, it can be pickled."""

    __slots__ = ("_entries",)

    def __init__(self, entries: Mapping[Key, Value]) -> None:
        self._entries = dict(entries)

    def __getitem__(self, key: Key) -> Value:
        return self._entries[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self._entries)
