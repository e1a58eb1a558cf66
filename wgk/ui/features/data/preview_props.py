"""The contract of the table preview."""

from typing import Annotated, Literal, TypedDict

from pydantic import Field

from wgk.ui.protocol import Component, Message

type ColumnRole = Literal["feature", "label", "id", "ignored"]


class PreviewColumnProps(TypedDict):
    index: int  # In the file's grid.
    name: str
    role: ColumnRole | None  # None if it cannot be changed, as for a column of distances.
    is_numeric: bool


class PreviewRowProps(TypedDict):
    number: int  # In the file, from 1.
    kind: Literal["header", "data", "skipped"]
    cells: list[str]


class TablePreviewProps(TypedDict):
    columns: list[PreviewColumnProps]
    rows: list[PreviewRowProps]
    can_choose_header: bool


class ColumnRoleEvent(Message):
    column_index: int
    role: ColumnRole


class HeaderRowEvent(Message):
    header_row: Annotated[int, Field(ge=1)] | None  # None for a table without a header.


TABLE_PREVIEW = Component[TablePreviewProps, ColumnRoleEvent | HeaderRowEvent]("data/table_preview")
