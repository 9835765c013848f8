"""Memory tables, as `bridge.toml` and presets declare them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from bridge.config.section import Positive, Section

Verb = Literal["insert", "update", "delete"]
VERBS: tuple[Verb, ...] = ("insert", "update", "delete")
ID_COLUMN = "row"


def loose(name: str) -> str:
    """Returns the key under which `Last seen`, `last_seen` and `ＬＡＳＴＳＥＥＮ` are one name."""
    return re.sub(r"[\s_\u200b\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def _check_names(names: Iterable[str], what: str) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not (loose(name) and len(name) <= 64 and name.isprintable()):
            raise ValueError(f"a {what}'s name should have 1 to 64 characters, on one line")
        if loose(name) in seen:
            raise ValueError(f"{seen[loose(name)]!r} and {name!r} are one {what}. Rename one")
        seen[loose(name)] = name


def _by_name(columns: Any) -> Any:
    if isinstance(columns, str):
        columns = [name.strip() for name in re.split("[,，、]", columns)]
    if isinstance(columns, list):
        if not all(isinstance(name, str) for name in columns):
            raise ValueError('should be names, such as ["name", "job"], or a section of name = "meaning"')
        _check_names(columns, "column")
        return dict.fromkeys(columns, "")
    return columns


class Column(Section):
    """`[tables.NAME.columns.NAME]`. Plain text in its place is its `description`."""

    description: str = ""
    """What the model should put there."""
    type: Literal["text", "number"] = "text"
    """The kind of value that a cell must hold. It is kept as text either way."""
    choices: list[str] = Field(default_factory=list)
    """The only values allowed; default any."""
    required: bool = False
    """Refuse a row that leaves it empty."""
    renamed_from: list[str] = Field(default_factory=list)
    """Its former names, whose cells old saves then show under this one."""

    @model_validator(mode="before")
    @classmethod
    def _described(cls, value: Any) -> Any:
        return {"description": value or ""} if isinstance(value, str | None) else value


class Table(Section):
    """`[tables.NAME]`: something that a character keeps track of."""

    description: str = ""
    """What it holds."""
    columns: Annotated[dict[str, Column], BeforeValidator(_by_name)]
    """A list of names, or a section with one key for each column."""
    key: str | None = None
    """The column that tells rows apart: never empty, and never the same in two rows."""
    rules: str = ""
    """When to add, change and remove rows, in words for the model."""
    allow: list[Verb] = Field(default_factory=lambda: list(VERBS))
    """What the model may do to rows."""
    shared: bool = False
    """Whether all contacts share one set of rows, rather than having one each."""
    contacts: list[str] | None = None
    """The contacts that have it; default all."""
    max_rows: Annotated[int, Field(gt=0, le=5000)] = 200
    """The most rows that it may hold."""
    renamed_from: list[str] = Field(default_factory=list)
    """Its former names, whose rows old saves then show under this one."""

    @field_validator("columns")
    @classmethod
    def _distinct(cls, columns: dict[str, Column]) -> dict[str, Column]:
        if not 1 <= len(columns) <= 32:
            raise ValueError("a table should have 1 to 32 columns")
        _check_names(columns, "column")
        if ID_COLUMN in map(loose, columns):
            raise ValueError(f"{ID_COLUMN!r} stands for a row's id. Give that column another name")
        return columns

    @model_validator(mode="after")
    def _key_is_a_column(self) -> Self:
        if self.key is not None:
            names = {loose(name): name for name in self.columns}
            if loose(self.key) not in names:
                raise ValueError(f"key should be one of its columns: {', '.join(self.columns)}")
            self.key = names[loose(self.key)]
        return self


def _distinct_tables(tables: dict[str, Table]) -> dict[str, Table]:
    _check_names(tables, "table")
    return tables


Tables = Annotated[dict[str, Table], AfterValidator(_distinct_tables)]


class TableOptions(Section):
    """`[table_options]`: how all memory tables are kept."""

    fill: Literal["inline", "after", "off"] = "inline"
    """Who writes rows: the character as it replies, a second request after the turn, or nobody unless asked."""
    provider: str | None = None
    """The provider for requests that only fill tables. Default: the slot's."""
    max_tokens: Positive = 1500
    """Most tokens of rows in a turn's request, and never more than a quarter of `max_context_tokens`."""


class Config(Section):
    tables: Tables = Field(default_factory=dict)
    table_options: TableOptions = Field(default_factory=TableOptions)


def former_names(config: Section) -> dict[str, dict[str, list[str]]]:
    tables = config.view(Config).tables
    return {"tables": {name: table.renamed_from for name, table in tables.items()}} | {
        f"tables.{name}.columns": {column: each.renamed_from for column, each in table.columns.items()}
        for name, table in tables.items()
    }
