"""An output folder of `tag-corpus`, opened for queries.

Paths, words and column names reach DuckDB as parameters or by position, never as SQL.
"""

import contextlib
import glob
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from sensebeam.arrays import flat
from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home
from sensebeam.options import ENGLISH
from sensebeam.progress import say
from sensebeam.resources import storage
from sensebeam.resources.output.folder import MANIFEST, read_manifest
from sensebeam.wordnet.glosses import clean_glosses
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon
from sensebeam.wordnet.morphology import Morphology

Connection = duckdb.DuckDBPyConnection
Shards = Sequence[int] | None
BATCH_ROWS = 10_000
AMONG = "sense IN (SELECT unnest($senses))"
_BYTES_A_THREAD = 250_000_000  # with less, a query can fail for memory although it may spill
_STANDARD = {
    "doc_id": "VARCHAR",
    "sentence": "INTEGER",
    "start": "INTEGER",
    "end": "INTEGER",
    **dict.fromkeys(("text", "lemma", "pos", "sense_key", "synset", "synset_name"), "VARCHAR"),
    "confidence": "FLOAT",
}
_OF_WORDNET = """
    SELECT sense_key AS sense, lemma, pos, sense_key, synset, synset_name, gloss, ambiguous
    FROM wordnet"""
_OF_THE_ROWS = """
    SELECT own.* EXCLUDE gloss, coalesce(own.gloss, known.gloss) AS gloss, true AS ambiguous
    FROM (
        SELECT DISTINCT sense, lemma, coalesce(pos, '') AS pos, sense_key, synset, synset_name,
            {gloss} AS gloss
        FROM tags
    ) own LEFT JOIN (SELECT DISTINCT synset, gloss FROM wordnet) known USING (synset)"""


@contextlib.contextmanager
def open_database(memory: int) -> Iterator[Connection]:
    """Holds at most `memory` bytes, and spills the rest to a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="sensebeam-") as scratch:
        settings: dict[str, Any] = {
            "memory_limit": f"{memory}B",
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config=settings) as database:
            (cores,) = database.execute("SELECT current_setting('threads')").fetchall()[0]
            database.execute("SET threads = ?", [max(1, min(cores, memory // _BYTES_A_THREAD))])
            try:
                yield database
            except duckdb.OutOfMemoryException:
                raise SensebeamError(
                    "The query ran out of room. Give more --memory, or set TMPDIR to a larger disk."
                ) from None
            except duckdb.Error as error:
                cause = str(error).splitlines()[0]
                raise SensebeamError(f"The output cannot be read. {cause}") from None


@contextlib.contextmanager
def open_output(
    folder: str | os.PathLike[str],
    home: str | os.PathLike[str] | None = None,
    min_confidence: float = 0,
    memory: int = 10**9,
) -> Iterator["Output"]:
    """An output of `tag-corpus`, for `count`, `rates`, `collocates` and `multiwords`."""
    with open_database(memory) as database:
        yield Output(database, os.fspath(folder), Home(home), min_confidence)


def _finished_manifest(folder: str) -> dict[str, Any]:
    if storage.is_url(folder):
        raise InputError(folder, None, "is not on this machine. Copy the folder here first.")
    if not os.path.isdir(folder):
        raise InputError(folder, None, "is no folder. Give the --output folder of tag-corpus.")
    if not (manifest := read_manifest(folder)):
        hint = "Give the --output folder of tag-corpus; if that run stopped, run it again."
        raise InputError(folder, None, f"has no {MANIFEST}, so it is no finished output. {hint}")
    if manifest["format"] not in ("parquet", "jsonl"):
        hint = "Tag the corpus with --format parquet or jsonl."
        raise InputError(folder, None, f"holds {manifest['format']}, which has no rows. {hint}")
    for shard in manifest["shards"]:
        file = storage.file_at(path := f"{folder}/{shard['name']}")
        if not file or file.size != shard["bytes"]:
            cause = "has changed" if file else "is missing"
            raise InputError(path, None, f"{cause}. Run tag-corpus again to restore it.")
    if not manifest["counts"]["rows"]:
        raise InputError(folder, None, "holds no tagged word.")
    return manifest


def _wordnet(lexicon: Lexicon) -> pa.Table:
    columns = {name: lexicon.senses[name] for name in ("lemma", "pos", "sense_key", "synset")}
    columns["synset_name"] = lexicon.synset_name.take(lexicon.sense_synset)
    columns["gloss"] = lexicon.synset_gloss.take(lexicon.sense_synset)
    columns["ambiguous"] = lexicon.sense_polysemy > 1
    return pa.table(columns)


class Output:
    """Its queries see two tables, and any that were stored.

    `tags` has the best sense of each word: the standard columns, the others as `column(name)`
    spells them, `sense`, `shard` and, in a query of one shard, `row`. The words inside multiwords
    are there only for a query with `parts`.
    `senses` describes each `sense`, so that a scan of the shards needs only that one column.
    """

    def __init__(self, database: Connection, folder: str, home: Home, least: float = 0) -> None:
        """Tags with a confidence under `least` are left out."""
        self.folder = storage.absolute(folder)
        self.manifest = manifest = _finished_manifest(self.folder)
        self.shards = [shard for shard in manifest["shards"] if shard["rows"]]
        self.database = database.cursor()  # with temporary tables of its own
        self.has_text = manifest["writing"]["with_text"]
        options = manifest["options"]
        self._ranked = options["top_k"] > 1 or options["lazy"] > 1
        self._has_own_labels = bool(options["model"])
        self._least = 0.0
        self._senses_of: dict[tuple[str, str | None, bool], list[str]] = {}
        ours = [*_STANDARD] + ["rank"] * self._ranked
        ours += ["sentence_text", "sentence_start"] * self.has_text
        self.has_parts: bool = options.get("parts", False)
        ours += ["part_of", "particle_start", "particle_end"] * self.has_parts
        self.is_partial = bool(manifest["writing"].get("lemmas"))
        self.extras = [name for name in manifest["columns"] if name not in ours]
        self.has_gloss = "gloss" in map(str.lower, options["inventories"])

        made_with = manifest["home"]
        if home.problem("lexicon") and made_with and os.path.isdir(made_with):
            home = Home(made_with)
        self.home = home = home.select(options.get("lexicon"), options.get("language"))
        self.lexicon = Lexicon(home)
        self.database.register("wordnet", _wordnet(self.lexicon))
        if self._has_own_labels or manifest["models"].get("lexicon") != home.opened["lexicon"]:
            gloss = self.column("gloss") if self.has_gloss else "NULL::VARCHAR"
            senses = self.table(_OF_THE_ROWS.format(gloss=gloss), parts=True)
            glosses = clean_glosses(flat(senses["gloss"]))  # 0.1.0 wrote them with their debris
            self.database.register(
                "senses", senses.drop_columns("gloss").append_column("gloss", glosses)
            )
        else:
            self.database.execute(f"CREATE TEMP VIEW senses AS {_OF_WORDNET}")
        if least and self.rows("SELECT confidence FROM tags LIMIT 1")[0]["confidence"] is None:
            raise InputError(self.folder, None, "has no confidence. Drop --min-confidence.")
        self._least = least

    def refuse_inside(self, file: Path, option: str) -> None:
        if file.resolve().is_relative_to(Path(self.folder).resolve()):
            raise SensebeamError(
                f"Readers of {self.folder} would take {file.name} for data. "
                f"Give {option} a file outside that folder."
            )

    def column(self, name: str) -> str:
        """A column of the output, as SQL."""
        return f'"{name}"' if name in _STANDARD else f"c{self.manifest['columns'].index(name)}"

    def table(
        self, sql: str, shards: Shards = None, /, *, parts: bool = False, **parameters: Any
    ) -> pa.Table:
        """For a result that fits in memory. `tags` is made of the given shards, or of all."""
        sql, parameters = self._with_tags(sql, shards, parts, parameters)
        return self.database.sql(sql, params=parameters).to_arrow_table()

    def rows(self, sql: str, shards: Shards = None, /, **arguments: Any) -> list[dict[str, Any]]:
        return self.table(sql, shards, **arguments).to_pylist()

    def store(
        self, name: str, sql: str, shards: Shards = None, /, *, parts: bool = False, **values: Any
    ) -> None:
        """Keeps a result of any size as a table."""
        sql, parameters = self._with_tags(sql, shards, parts, values)
        self.database.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}", parameters)

    def stream(self, sql: str, **arguments: Any) -> pa.RecordBatchReader:
        """A result of any size. The query has ended well before the first batch is given."""
        self.store("result", sql, **arguments)
        return self.database.table("result").to_arrow_reader(BATCH_ROWS)

    def _with_tags(
        self, sql: str, shards: Shards, parts: bool, parameters: dict[str, Any]
    ) -> tuple[str, dict[str, Any]]:
        if not re.search(r"\btags\b", sql):  # DuckDB refuses parameters that go unused
            return sql, parameters
        chosen = self.shards if shards is None else [self.shards[number] for number in shards]
        files = [glob.escape(f"{self.folder}/{shard['name']}") for shard in chosen]
        parameters = parameters | {"files": files}
        columns = self.manifest["columns"]
        if self.manifest["format"] == "parquet":
            reader, row = "read_parquet($files, hive_partitioning = false)", "file_row_number"
        else:
            parameters["types"] = {name: _STANDARD.get(name, "VARCHAR") for name in columns}
            reader = "read_ndjson($files, columns = $types, hive_partitioning = false)"
            row = "row_number() OVER () - 1" if len(files) == 1 else "NULL"
        shard = "file_index::BIGINT"
        if shards is not None:
            shard = f"{list(map(int, shards))}[{shard} + 1]"
        # Two words of a lexical-sample model may share a label.
        sense = "concat_ws(' ', lemma, pos, sense_key)" if self._has_own_labels else "sense_key"
        conditions = [f"{self.column('rank')}::INTEGER = 1" if self._ranked else "true"]
        if self.has_parts and not parts:  # the multiword's own row stands for them
            conditions.append(f"{self.column('part_of')} IS NULL")
        if self._least:
            conditions.append("confidence >= $least::FLOAT")
            parameters["least"] = self._least
        tags = f"""
            FROM (
                SELECT *, {sense} AS sense, {shard} AS shard, {row} AS row
                FROM {reader} stored({", ".join(map(self.column, columns))})
            ) WHERE {" AND ".join(conditions)}"""
        return f"WITH tags AS NOT MATERIALIZED ({tags}) {sql}", parameters

    @cached_property
    def _morphology(self) -> Morphology:
        return Morphology(self.lexicon)

    def forms_of(self, lemma: str, pos: str) -> list[str]:
        """The lemma and its inflected forms. A model's own word may have no part of speech."""
        if not pos or self.lexicon.language != ENGLISH:
            return [lemma]
        return [form for form, _ in self._morphology.forms(lemma, POS_LETTERS.index(pos))]

    def senses_of(self, word: str, pos: str | None = None, parts: bool = False) -> list[str]:
        """Of a lemma, sense key or synset that has tags; failing that, of the word's base forms."""
        if (word, pos, parts) not in self._senses_of:
            self._senses_of[word, pos, parts] = self._look_up(word, pos, parts)
        return self._senses_of[word, pos, parts]

    def _look_up(self, word: str, pos: str | None, parts: bool) -> list[str]:
        from sensebeam.explanation import look_up

        word = word.encode(errors="replace").decode()  # an argument may be no Unicode text
        spelt, bases = "_".join(word.lower().replace("’", "'").split()), []
        with contextlib.suppress(SensebeamError):
            bases = sorted({sense["lemma"] for sense in look_up(self.home, word, pos)} - {spelt})
        sql = """
            SELECT sense FROM senses WHERE pos = coalesce($pos, pos) AND list_has_any(
                $names, [replace(lower(lemma), ' ', '_'), sense_key, synset, synset_name]
            )"""
        any_tag = f"SELECT 1 FROM tags WHERE {AMONG} LIMIT 1"
        for names in filter(None, ([spelt], bases)):
            senses = self.table(sql, names=names, pos=pos)["sense"].to_pylist()
            if senses and self.rows(any_tag, parts=parts, senses=senses):
                if bases and names != bases:
                    say(f"This is the lemma {spelt}. It can also be a form of {', '.join(bases)}.")
                return senses
        cause = f"has no tag for {word!r}" + (f" as {pos}" if pos else "")
        cause += f" with a confidence of {self._least} or more." if self._least else "."
        raise InputError(self.folder, None, f"{cause} `sensebeam counts` lists its words.")
