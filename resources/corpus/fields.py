"""Takes the text, the id and the kept values from a record that has named fields."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from sensebeam.errors import SensebeamError
from sensebeam.resources.corpus.documents import BadRecord, Content, check_length
from sensebeam.resources.corpus.options import InputOptions

KEEP_TYPES = {"string": pa.string(), "int": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}
MISSING: Any = object()
_SPELT_AS_JSON = bool | list | dict | None


def matching_names(names: Iterable[Any], wanted: str) -> list[Any]:
    """Those that are `wanted` exactly; if none, those that differ in case or outer spaces."""
    names = list(names)
    folded = wanted.strip().casefold()
    exact = [name for name in names if name == wanted]
    return exact or [name for name in names if str(name).strip().casefold() == folded]


# Records mostly have the same fields, and many lack the optional id.
_matching_fields = lru_cache(256)(matching_names)


def look_up(fields: Mapping[str, Any], name: str) -> Any:
    """A field's value, or `MISSING`. `meta.year` is also the field `year` in the field `meta`."""
    if name in fields:
        return fields[name]
    if len(found := _matching_fields(tuple(fields), name)) > 1:
        raise BadRecord(f"has the fields {found[0]!r} and {found[1]!r}. Name one exactly.")
    if found:
        return fields[found[0]]
    outer, dot, inner = name.partition(".")
    if dot and isinstance(nested := look_up(fields, outer), Mapping):
        return look_up(nested, inner)
    return MISSING


def no_such_field(name: str, option: str, present: Iterable[Any]) -> str:
    shown = ", ".join(repr(str(field)[:40]) for field in list(present)[:12])
    return f"has no field {name!r}, only {shown or 'none'}. Name the right one with {option}."


def parse_keep(keep: Iterable[str]) -> dict[str, pa.DataType | None]:
    """The kept fields, each with the type that the user gave it, if any."""
    parsed: dict[str, pa.DataType | None] = {}
    for item in keep:
        name, colon, kind = item.rpartition(":")
        parsed |= {name: KEEP_TYPES[kind]} if colon and kind in KEEP_TYPES else {item: None}
    if not all(parsed):
        raise SensebeamError("--keep needs the name of a field.")
    return parsed


class FieldPicker:
    def __init__(self, reading: InputOptions, from_path: Iterable[str] = ()) -> None:
        self._text_field, self._id_field = reading.text_field, reading.id_field
        self._keep = list(parse_keep(reading.keep))
        self._from_path = from_path
        self.wanted = [self._text_field, self._id_field or "id", *self._keep]

    def check_columns(self, columns: Sequence[str]) -> None:
        """For a format whose records all have the same fields."""
        needed = {self._text_field: "--text-field", self._id_field: "--id-field"}
        kept = [name for name in self._keep if not matching_names(self._from_path, name)]
        for name, option in (needed | dict.fromkeys(kept, "--keep")).items():
            if name and not self.columns_for(name, columns):
                raise BadRecord(no_such_field(name, option, columns))
        for name in self.wanted:
            if len(self.columns_for(name, columns)) > 1:
                raise BadRecord(f"has two columns named {name!r}. Rename one.")

    @staticmethod
    def columns_for(name: str, columns: Sequence[str]) -> list[str]:
        return matching_names(columns, name) or matching_names(columns, name.partition(".")[0])

    def pick(self, fields: Mapping[str, Any]) -> Content:
        text = look_up(fields, self._text_field)
        if text is MISSING:
            raise BadRecord(no_such_field(self._text_field, "--text-field", fields))
        if not isinstance(text, str):
            raise BadRecord(f"has {as_text(text)[:40]} in {self._text_field!r}, which is not text.")
        check_length(text)
        given = look_up(fields, self._id_field or "id")
        if given is MISSING or given is None or given == "":
            if self._id_field:
                raise BadRecord(f"has no value in {self._id_field!r}, the --id-field.")
            given = None
        kept = tuple([look_up(fields, name) for name in self._keep]) if self._keep else ()
        name = None if given is None else whole_characters(as_text(given))
        return Content(name, whole_characters(text), kept)

    def pick_for(self, text: str, fields: Mapping[str, Any]) -> Content:
        """For a format whose text is no field."""
        return self.pick({**fields, self._text_field: ""})._replace(text=text)


def whole_characters(text: str) -> str:
    """Half of a surrogate pair, as of an emoji that was cut, becomes U+FFFD. Offsets hold."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text


def as_text(value: Any) -> str:
    if isinstance(value, _SPELT_AS_JSON):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def common_type(values: Iterable[Any]) -> pa.DataType:
    """The type of a column that holds these values. Anything mixed or nested is a string."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool}:
        return pa.bool_()
    if kinds == {int}:
        return pa.int64()
    return pa.float64() if kinds and kinds <= {int, float} else pa.string()


def fit(value: Any, field: pa.Field) -> Any:
    """The value as its column holds it, with nothing lost, or `BadRecord`."""
    if value is MISSING or value is None:
        return None
    if field.type == pa.string():
        return whole_characters(as_text(value))
    try:
        if isinstance(value, str):  # a cell of a CSV file
            return pa.scalar(value.strip() or None, pa.string()).cast(field.type).as_py()
        fitted = pa.scalar(value, field.type, from_pandas=True).as_py()  # NaN becomes null
        if fitted is None or fitted == value or pa.types.is_nested(field.type):
            return fitted
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        pass
    raise BadRecord(
        f"has {as_text(value)[:40]!r} in {field.name!r}, a column of {field.type}. "
        f"Give --keep {field.name}:string."
    )
