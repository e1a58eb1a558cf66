"""Reading input files within the size limit, and writing output files without losing data."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from wgk.core.errors import InputError
from wgk.core.limits import MAX_FILE_BYTES, check_limit


def read_file(path: Path) -> bytes:
    """Return the content of `path`, or raise `LimitError` if it exceeds `MAX_FILE_BYTES`."""
    check_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    return path.read_bytes()


class OutputFiles:
    """The output paths of a command. Create it before the work, so that a bad path fails early.

    Parameters
    ----------
    paths : iterable of Path or None
        The files that will be written. None, for an option that was not given, is skipped.
    inputs : iterable of Path
        The files that the command reads. These are never overwritten.
    overwrite : bool
        Whether other existing files may be replaced.
    create_directories : bool
        Whether missing parent directories are created when a file is written.

    Raises
    ------
    InputError
        If a path is an input, is given twice, exists without `overwrite`, or cannot be written.
    """

    def __init__(
        self,
        paths: Iterable[Path | None],
        inputs: Iterable[Path] = (),
        overwrite: bool = False,
        create_directories: bool = False,
    ) -> None:
        input_identities = {_get_identity(path) for path in inputs}
        output_identities = set()
        self._targets: dict[Path, Path] = {}
        for path in filter(None, paths):
            identity = _get_identity(path)
            if identity in input_identities:
                raise InputError(f"{path} is an input file and was not changed. Use another name.")
            if identity in output_identities:
                raise InputError(f"{path} is given for two outputs. Use a different name for each.")
            if path.is_file() and not overwrite:
                raise InputError(f"{path} exists and was not changed. Use another name or --force.")
            _check_writable(path, create_directories)
            output_identities.add(identity)
            self._targets[path] = path.resolve()

    def write(self, path: Path, content: bytes | str) -> None:
        """Replace `path` atomically: on failure it keeps its old content. Text is UTF-8."""
        target = self._targets[path]
        data = content.encode() if isinstance(content, str) else content
        if path.exists() and not path.is_file():  # A pipe or device cannot be renamed over.
            path.write_bytes(data)
            return
        temporary_path = target.with_name(f".wgk-{secrets.token_hex(8)}.tmp")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with temporary_path.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, temporary_path)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            temporary_path.replace(target)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None
        finally:
            temporary_path.unlink(missing_ok=True)


def _get_identity(path: Path) -> tuple[int, int] | str:
    """Return a key that is equal for all names of one file, including links."""
    if path.exists():
        status = path.stat()
        return status.st_dev, status.st_ino
    return str(path.resolve()).casefold()  # Many file systems ignore letter case.


def _check_writable(path: Path, create_directories: bool) -> None:
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a directory.")
    if not (create_directories or path.parent.is_dir()):
        raise InputError(f"Cannot write {path}: the directory {path.parent} does not exist.")
    existing_path = next(part for part in (path, *path.absolute().parents) if part.exists())
    if not os.access(existing_path, os.W_OK):
        raise InputError(f"Cannot write {path}: permission denied.")
