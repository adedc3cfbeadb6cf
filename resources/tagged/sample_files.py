"""What the readers of lexical samples share: files within folders and archives, SGML and CSV."""

import html
import io
import re
import tarfile
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from sensebeam.delimited import find_rows, header_names, table_rows
from sensebeam.errors import InputError
from sensebeam.lines import DAMAGE, DECOMPRESSORS, marked_encoding, open_binary

_HEADER_LINES = 20  # how far down a header may be
_ARCHIVE = re.compile(r"\.(tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
_ASIDE = re.compile(r"^\.|readme|licen[cs]e|\.dtd$", re.IGNORECASE)
_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
# HECTOR ends an entity with a full stop, and writes an accent after its letter.
_HECTOR_ENTITY = re.compile(r"&([a-zA-Z]+)\.")
_ENTITIES = {
    **{"dash": "—", "dashq": "—", "ellip": "…", "and": "&", "degree": "°", "quid": "£"},
    **{"times": "×", "backquote": "'", "cent": "¢", "ins": '"', "ft": "'"},
    **dict.fromkeys(("acute", "grave", "circ", "umlaut", "cedilla", "tilde"), ""),
}
_BNC_MARKUP = re.compile(
    r"\[/?(hi|p|ptr|pb|lb|gap|caption|div\d|head|item|list|label|note|quote|poem|lg|l|sp|spkr"
    r"|stage|sic|corr|reg|u|pause|unclear|vocal|event|shift|trunc|align|loc|text|bibl|salute)\]"
)
_POS_NAMES = {
    **dict.fromkeys(("n", "noun", "nn"), "n"),
    **dict.fromkeys(("v", "verb", "vb"), "v"),
    **dict.fromkeys(("a", "s", "j", "adj", "adjective", "jj"), "a"),
    **dict.fromkeys(("r", "adv", "adverb", "rb"), "r"),
    "": "",
}


@dataclass(frozen=True)
class TextFile:
    path: str
    text: str

    @property
    def name(self) -> PurePosixPath:
        """Without the folder and without the ending of its compression."""
        path = Path(self.path)
        return PurePosixPath(path.stem if path.suffix.lower() in DECOMPRESSORS else path.name)

    @property
    def is_table(self) -> bool:
        return self.name.suffix.lower() in (".csv", ".tsv")

    @cached_property
    def _breaks(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line(self, offset: int) -> int:
        return bisect_left(self._breaks, offset) + 1

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(self.path, self.line(offset), cause)

    def records(self, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows below the first line that names the required columns, with their lines."""
        lines = io.StringIO(self.text).readlines()
        found = find_rows(
            lines[:_HEADER_LINES], lambda cells: set(required) <= set(header_names(cells))
        )
        if not found:
            cause = f"needs a header with the columns {', '.join(required)}."
            raise InputError(self.path, 1, cause)
        _, top, separator, cells = found[0]
        header = header_names(cells)
        if twice := [name for name in required if header.count(name) > 1]:
            raise InputError(self.path, top, f"has two columns named {twice[0]}.")
        for line, row in table_rows(self.path, lines[top:], separator, top + 1):
            fields = [field.strip() for field in row]
            if any(fields[len(header) :]):
                cause = f"has more than the header's {len(header)} fields. Quote any text"
                raise InputError(self.path, line, f"{cause} that holds {separator!r}.")
            if any(fields) and header_names(fields) != header:
                yield line, dict.fromkeys(header, "") | dict(zip(header, fields, strict=False))


def text_files(path: Path) -> Iterator[TextFile]:
    """A file, or those in a folder or a tar archive but for READMEs, DTDs and hidden files."""
    try:
        if path.is_dir():
            for inner in sorted(path.iterdir()):
                if not _ASIDE.search(inner.name):
                    yield from text_files(inner)
        elif _ARCHIVE.search(path.name):
            with tarfile.open(path) as archive:
                members = {
                    member.name: stream.read()
                    for member in archive
                    if member.isfile()
                    and not _ASIDE.search(PurePosixPath(member.name).name)
                    and (stream := archive.extractfile(member))
                }
            yield from (_decoded(f"{path}/{name}", members[name]) for name in sorted(members))
        else:
            with open_binary(path) as file:
                yield _decoded(str(path), file.read())
    except (*DAMAGE, tarfile.TarError) as error:
        raise InputError(path, None, f"is cut short or damaged ({error}).") from None


def _decoded(path: str, data: bytes) -> TextFile:
    declared = _ENCODING.match(data)
    try:
        text = data.decode(marked_encoding(data) or (declared[1].decode() if declared else "utf-8"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            path, line, f"is not valid {error.encoding.upper()}. Save it as UTF-8."
        ) from None
    except LookupError as error:
        raise InputError(path, 1, f"declares an {error}.") from None
    return TextFile(path, re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))


def attributes(tag: str) -> dict[str, str]:
    return {name.lower(): html.unescape(a or b or c) for name, a, b, c in _ATTRIBUTE.findall(tag)}


def hector_text(markup: str) -> str:
    text = re.sub(r"<[^<>]*>", "", markup)
    return _HECTOR_ENTITY.sub(lambda match: _ENTITIES.get(match[1], match[0]), text)


def senseval_text(markup: str) -> str:
    text = _BNC_MARKUP.sub(" ", re.sub(r"</?[a-zA-Z][^<>]*>", " ", markup))
    return html.unescape(text.replace("&bquo;", "“").replace("&equo;", "”"))


def pos_letter(name: str, path: str, line: int) -> str:
    if name.lower() not in _POS_NAMES:
        raise InputError(path, line, f"'{name}' is not a part of speech. Use n, v, a or r.")
    return _POS_NAMES[name.lower()]


def word_and_pos(item: str) -> tuple[str, str]:
    """From Senseval's `art.n` or `bet-v`. `-p` means that the part of speech is not given."""
    match = re.fullmatch(r"(.+)[.-]([nvarjp])", item.lower())
    return (match[1], _POS_NAMES.get(match[2], "")) if match else (item.lower(), "")


def sections(opening: re.Pattern[str], text: str) -> list[tuple[re.Match[str], str]]:
    """Each match, and the text from it to the next: SGML need not close its elements."""
    matches = list(opening.finditer(text))
    ends = [match.start() for match in matches[1:]] + [len(text)]
    return [(match, text[match.end() : end]) for match, end in zip(matches, ends, strict=False)]
