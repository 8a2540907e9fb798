"""Where rows come from."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, WithJsonSchema, model_validator

from .options import Label, Many, Options


class Read(Options):
    """How to read a file, needed only where it is ambiguous."""

    delimiter: str | None = Field(default=None, description="The one character between fields; `tab` for a tab.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str | None = Field(default=None, description="Needed only past UTF-8, UTF-16 and Windows-1252.")
    sheet: Label | None = Field(default=None, description="The sheet of a workbook, or the object of an `.RData` file.")
    date_format: str | None = Field(
        default=None, description="A pattern such as `%d/%m/%Y`, or `excel` for serial numbers."
    )
    missing: Many[Label] = Field(default=[], description="More spellings of a missing value, in any column.")
    text: Many[Label] = Field(
        default=[], description="Columns to keep as text although they look like numbers or dates."
    )

    @property
    def separator(self) -> str | None:
        return "\t" if self.delimiter in ("tab", "\\t") else self.delimiter

    @model_validator(mode="after")
    def _one_character(self) -> Self:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError("`delimiter` must be one character, or `tab`.")
        return self


class TablePlace(Options):
    """Where a table is."""

    shorthand = "path"
    path: str | None = Field(default=None, description="A file, a glob or a folder, relative to the spec.")
    table: str | None = Field(default=None, description="A table in Spark's catalog, in place of `path`.")
    read: Read = Field(default_factory=Read, description="How to read an ambiguous file.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.table:
            raise ValueError("give `path` or `table`, not both.")
        return self


def _key_pairs(value: Any) -> dict[str, str]:
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        names = dict(zip(names, names, strict=True))
    if not isinstance(names, dict) or not names or not all(isinstance(name, str) for name in names.values()):
        raise ValueError("`by` takes a column, a list of columns, or `{column here: column there}`.")
    return names


KeyPairs = Annotated[
    dict[str, str], PlainValidator(_key_pairs), WithJsonSchema({"type": ["string", "number", "array", "object"]})
]


class Join(TablePlace):
    """A second table, such as the outcomes, whose columns are added to the rows with the same key."""

    by: KeyPairs = Field(
        description="The key: a column, a list of columns, or `{column here: column there}` where the names differ."
    )

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not self.path and not self.table:
            raise ValueError("`join` needs the `path` of the second table.")
        return self


class Data(TablePlace):
    """The scored table."""

    join: Join | None = Field(default=None, description="A second table that holds more columns of the same rows.")
    where: str | None = Field(default=None, description="One SQL expression that picks the rows.")
    columns: dict[str, Label] = Field(default={}, description="New columns, each an SQL expression.")
    levels: dict[str, Many[Label]] = Field(default={}, description="For a text column, the order of its levels.")
