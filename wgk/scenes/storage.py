"""Serialisation of scenes as files and links. Both hold the same JSON, and neither runs code.

The meaning of a released format version must never change: add a version and a migration instead.
"""

import base64
import binascii
import codecs
import gzip
import zlib
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.limits import MAX_FILE_BYTES, check_limit
from wgk.core.validation import FloatArray
from wgk.io.options import DataSource, InputFile, ReadOptions
from wgk.kmeans.initialization import Initialization
from wgk.scenes.cluster_edit import ClusterEdit
from wgk.scenes.records import BoundedInt, StoredModel
from wgk.scenes.scene import (
    DRAWING_TITLE,
    MAX_FORMAT_2_EDITS,
    Edit,
    PresetSource,
    Recipe,
    RelabelEdit,
    Scene,
    UserData,
)

FORMAT_VERSION = 3  # The newest. A scene is written in the oldest version that can hold it.
# Characters. The host, page and other parameters bring a URL to under 2,000.
MAX_LINK_LENGTH = 1400
_MAX_LINK_JSON_BYTES = 200_000  # Limits the work of decompressing a link.
# Checked before serialising, so that a large scene is not compressed on every rerun in vain.
_MAX_LINK_LABELS = _MAX_LINK_JSON_BYTES // 4
_SCENE_TOO_LONG_MESSAGE = "This scene is too long for a URL."
_GZIP_MAGIC = b"\x1f\x8b"
_BYTES_AS_BASE64 = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


def _get_values(clustering: Clustering) -> FloatArray:
    """Return the coordinates, of shape (n, dim), or the distances, of shape (n, n)."""
    return clustering.coordinates if clustering.distances is None else clustering.distances


class _StoredData(StoredModel):
    """`UserData`. `values` is row-major little-endian float64; `codes` is one byte per row."""

    model_config = _BYTES_AS_BASE64
    kind: Literal["points", "distances"]
    title: str
    columns: tuple[str, ...]
    names: tuple[BoundedInt, ...] | tuple[str, ...]
    codes: bytes
    values: bytes

    @classmethod
    def from_user_data(cls, user_data: UserData) -> _StoredData:
        clustering = user_data.clustering
        names = clustering.names.tolist()
        has_integer_names = clustering.names.dtype.kind in "iu"
        return cls(
            kind="points" if clustering.distances is None else "distances",
            title=user_data.title,
            columns=user_data.columns,
            names=tuple(names if has_integer_names else map(str, names)),
            codes=clustering.codes.astype(np.uint8).tobytes(),
            values=_get_values(clustering).astype("<f8").tobytes(),
        )

    def to_user_data(self) -> UserData:
        codes = np.frombuffer(self.codes, np.uint8)
        row_count = len(codes)
        if row_count == 0 or len(self.values) % (8 * row_count):
            raise InputError(
                f"Invalid scene: source.values has {len(self.values)} bytes, which do not divide"
                f" into the {row_count} rows of source.codes."
            )
        if codes.max() >= len(self.names):
            raise InputError(
                f"Invalid scene: source.codes contains {codes.max()}, but source.names has only"
                f" {len(self.names)} entries."
            )
        values = np.frombuffer(self.values, "<f8").reshape(row_count, -1)
        create_clustering = Clustering if self.kind == "points" else Clustering.from_distances
        clustering = create_clustering(values, np.array(self.names)[codes])
        return UserData(
            clustering, self.title, self.columns, is_drawing=self.title == DRAWING_TITLE
        )


class _StoredFile(StoredModel):
    """An `InputFile`, gzipped. The table reader decompresses it within its own size limit."""

    model_config = _BYTES_AS_BASE64
    name: str
    content: bytes

    @classmethod
    def from_input_file(cls, file: InputFile) -> _StoredFile:
        is_compressed = file.data.startswith(_GZIP_MAGIC)
        content = file.data if is_compressed else gzip.compress(file.data, 1, mtime=0)
        return cls(name=file.name, content=content)

    def to_input_file(self) -> InputFile:
        from wgk.io.readers.formats import decompress

        return InputFile(self.name, decompress(self.content))


class _StoredTable(StoredModel):
    """The files and read options that produced the stored points. It needs format 2."""

    file: _StoredFile
    labels_file: _StoredFile | None = None
    choices: ReadOptions

    @classmethod
    def from_data_source(cls, source: DataSource) -> _StoredTable:
        labels_file = source.labels_file
        return cls(
            file=_StoredFile.from_input_file(source.file),
            labels_file=_StoredFile.from_input_file(labels_file) if labels_file else None,
            choices=source.options,
        )

    def attach_to(self, user_data: UserData) -> UserData:
        """Return `user_data` with this table, unless no reading of it gives the same data."""
        from wgk.scenes.table_restoration import restore_dataset

        try:
            labels_file = self.labels_file.to_input_file() if self.labels_file else None
            source = DataSource(self.file.to_input_file(), self.choices, labels_file)
        except InputError:
            return user_data
        dataset = restore_dataset(source, user_data.clustering, user_data.columns)
        return replace(user_data, dataset=dataset)


class _StoredBaseline(StoredModel):
    """The pinned scene. Without `source`, it has that of the document. It needs format 3."""

    source: Annotated[Recipe | PresetSource, Field(discriminator="kind")] | None = None
    edits: tuple[Edit, ...]

    @classmethod
    def from_scene(cls, scene: Scene) -> _StoredBaseline | None:
        if scene.baseline is None:
            return None
        source = scene.baseline.source
        is_shared = isinstance(source, UserData) or source == scene.source
        return cls.model_validate(
            {"source": None if is_shared else source, "edits": scene.baseline.edits}
        )


def _needs_format_3(scene: Scene) -> bool:
    return (
        scene.baseline is not None
        or (isinstance(scene.source, Recipe) and scene.source.dim > 3)
        or len(scene.edits) > MAX_FORMAT_2_EDITS
        or any(isinstance(edit, ClusterEdit) for edit in scene.edits)
    )


class _VersionHeader(BaseModel):
    wgk_scene: BoundedInt


class _SceneDocument(StoredModel):
    wgk_scene: int
    source: Annotated[Recipe | PresetSource | _StoredData, Field(discriminator="kind")]
    edits: tuple[Edit, ...]
    table: _StoredTable | None = None
    kmeans: Initialization | None = None
    baseline: _StoredBaseline | None = None


def serialize_scene(scene: Scene) -> bytes:
    """Return the contents of a scene file. A scene read from a table includes the whole table.

    Examples
    --------
    >>> serialize_scene(Scene.from_preset("moons"))
    b'{"wgk_scene":1,"source":{"kind":"preset","name":"moons"},"edits":[]}'
    """
    source = scene.source
    table = _StoredTable.from_data_source(scene.dataset.source) if scene.dataset else None
    initialization = None if scene.kmeans == Initialization() else scene.kmeans
    version = 2 if table or initialization else 1
    document = _SceneDocument(
        wgk_scene=3 if _needs_format_3(scene) else version,
        source=_StoredData.from_user_data(source) if isinstance(source, UserData) else source,
        edits=scene.edits,
        table=table,
        kmeans=initialization,
        baseline=_StoredBaseline.from_scene(scene),
    )
    data = document.model_dump_json(exclude_none=True).encode()
    check_limit(len(data), MAX_FILE_BYTES, "bytes for a scene file")
    return data


def is_scene_file(data: bytes) -> bool:
    """Return whether `data` looks like a scene file rather than a table."""
    prefix = data[:200].removeprefix(codecs.BOM_UTF8).lstrip()
    return prefix.startswith(b"{") and b'"wgk_scene"' in data


def deserialize_scene(data: bytes) -> Scene:
    """Read a scene file and compute its clustering.

    Raises
    ------
    InputError
        If the file is invalid, too large or in a newer format.
    """
    check_limit(len(data), MAX_FILE_BYTES, "bytes in a scene file")
    data = data.removeprefix(codecs.BOM_UTF8)  # Windows editors add it.
    try:
        _check_version(_VersionHeader.model_validate_json(data).wgk_scene)
        document = _SceneDocument.model_validate_json(data)
    except ValidationError as error:
        raise InputError(f"Invalid scene: {_describe_problem(error)}.") from None
    source: Recipe | PresetSource | UserData | _StoredData = document.source
    if isinstance(source, _StoredData):
        source = source.to_user_data()
        if document.table:
            source = document.table.attach_to(source)
    scene = Scene(source, document.edits, document.kmeans or Initialization())
    scene.kmeans.check_compatible(scene.clustering)
    if stored := document.baseline:
        baseline = Scene(stored.source or source, stored.edits).reuse_cache_from(scene)
        return scene.with_baseline(baseline.validate())
    return scene


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"The scene is from a newer wgk: it has format {version}, and this release reads up to"
            f" format {FORMAT_VERSION}. Upgrade to open it."
        )
    if version < 1:
        raise InputError(f"Invalid scene: wgk_scene must be at least 1, got {version}.")


def _describe_problem(error: ValidationError) -> str:
    """Name the field and the value of the first problem, truncated since both are user input."""
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return f"the JSON is truncated or malformed ({problem['ctx']['error']})"
    field_path = ".".join(map(str, problem["loc"]))[:80]
    if problem["type"].startswith(("less_than", "greater_than", "finite")):
        value = str(problem["input"])
        return f"{field_path} is {value if len(value) <= 30 else value[:30] + '…'}, out of range"
    return f"{field_path}: {problem['msg'][:120]}"


def encode_link(scene: Scene) -> str:
    """Return the value of the URL parameter ``s`` for `scene`.

    Raises
    ------
    InputError
        If the scene holds the user's own data or is too long, and so has to be saved as a file.

    Examples
    --------
    >>> decode_link(encode_link(Scene())) == Scene()
    True
    """
    if isinstance(scene.source, UserData):
        raise InputError("This scene holds your own data, which never goes into a URL.")
    for edit in (*scene.edits, *(scene.baseline.edits if scene.baseline else ())):
        if isinstance(edit, RelabelEdit) and len(edit.codes) > _MAX_LINK_LABELS:
            raise InputError(_SCENE_TOO_LONG_MESSAGE)
    data = serialize_scene(scene)
    code = base64.urlsafe_b64encode(zlib.compress(data, 9)).rstrip(b"=").decode()
    if len(code) > MAX_LINK_LENGTH or len(data) > _MAX_LINK_JSON_BYTES:
        raise InputError(_SCENE_TOO_LONG_MESSAGE)
    return code


def decode_link(code: str) -> Scene:
    """Read the value of the URL parameter ``s``, or raise `InputError`."""
    decompressor = zlib.decompressobj()
    try:
        data = decompressor.decompress(base64.urlsafe_b64decode(code + "=="), _MAX_LINK_JSON_BYTES)
    except binascii.Error, zlib.error, ValueError:
        data = b""
    if not data or not decompressor.eof:  # zlib verifies its checksum at the end of the stream.
        raise InputError("The parameter s has been truncated or edited.")
    return deserialize_scene(data)
