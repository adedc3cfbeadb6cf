"""JSON Lines: an object a line."""

import json
import re
from typing import Any

from sensebeam.resources.corpus.documents import BadRecord, Content
from sensebeam.resources.corpus.input_format import Record
from sensebeam.resources.corpus.lines import LineFormat

_SHAPE = "JSON Lines has one object a line. For another layout, give --input-format json."
_OTHER_LAYOUT = re.compile(r"\[|\{(.*[,\[{])?[ \t]*\n").match  # the first line is no whole object
_decode_start = json.JSONDecoder().raw_decode


def _loads(line: str) -> Any:
    """`json.loads`, which spends half of a short line's time looking for spaces around it.

    Not orjson, which rounds long ids and refuses the NaN that Python writes.
    """
    if line[0] != "{":
        return json.loads(line)
    value, end = _decode_start(line)
    return value if end == len(line) else json.loads(line)


class JsonLines(LineFormat):
    endings = (".jsonl", ".ndjson", ".json")
    has_fields = True

    def detect(self) -> str | None:
        is_open = not self.reading.input_format and re.search(r"(?i)\.json\b", self.file.name)
        return "json" if is_open and _OTHER_LAYOUT(self.start()) else None

    def parse(self, record: Record) -> list[Content]:
        self.check_decoded(record.value, record.line)
        try:
            fields = _loads(record.value)
        except json.JSONDecodeError as error:
            hint = f" {_SHAPE}" if record.value.strip() in ("[", "{") else ""
            cause = f"is not valid JSON ({error.msg}, column {error.pos + 1}).{hint}"
            raise BadRecord(cause) from None
        except (RecursionError, ValueError):
            raise BadRecord("has JSON that is nested too deeply, or too long a number.") from None
        if not isinstance(fields, dict):
            raise BadRecord(f"is not a JSON object. {_SHAPE}")
        return [self.picker.pick(fields)]


FORMAT = JsonLines
