"""What a question is about: which senses, what is counted, and in which groups."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from sensebeam.errors import SensebeamError
from sensebeam.explore.output import AMONG, Output
from sensebeam.graph.graph import HYPERNYM, Graph
from sensebeam.graph.relations import relation

Names = str | Sequence[str]

# What tells one thing from another, and what is said of it after the figures.
_THINGS = {
    "sense": (["lemma", "pos", "sense_key", "synset", "synset_name"], ["gloss"]),
    "word": (["lemma", "pos"], []),
    "synset": (["synset", "synset_name"], ["gloss"]),
}
_EVERY_TAG = "tag"  # counts them all as one


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def one_of(name: str, option: str, choices: Sequence[str]) -> str:
    for choice in choices:
        if choice.lower() == name.lower():
            return choice
    raise SensebeamError(
        f"{option} {name}: the output has no such column. Choose from {', '.join(choices)}. "
        "tag-corpus adds columns with --keep and --inventory."
    )


class Group(NamedTuple):
    """A column's values or, with a `width`, their ranges. A range is named by its start."""

    name: str
    width: float | None

    @classmethod
    def parse(cls, output: Output, text: str) -> "Group":
        choices = ["doc_id", *output.extras]
        name, colon, width = text.rpartition(":")
        if not colon or text.lower() in map(str.lower, choices):
            return cls(one_of(text, "--by", choices), None)
        if not width.replace(".", "", 1).isdecimal() or not 1e-6 <= float(width) < math.inf:
            raise SensebeamError(f"--by {text}: give a range's width, such as {name}:10.")
        group = cls(one_of(name, "--by", choices), float(width))
        column = output.column(group.name)
        sql = f"""
            SELECT {column}::VARCHAR AS value FROM tags
            WHERE trim(value) != '' AND {group.sql(column)} IS NULL LIMIT 1"""
        if odd := output.rows(sql):
            raise SensebeamError(
                f"--by {text}: {odd[0]['value'][:60]!r} is no number or date. Drop :{width}."
            )
        return group

    def sql(self, column: str) -> str:
        """The group of a row, as text. A date counts as its year."""
        text = f"{column}::VARCHAR"
        if self.width is None:
            return text
        year = rf"try_cast(regexp_extract({text}, '^(\d{{4}})-\d\d', 1) AS DOUBLE)"
        number = f"coalesce(try_cast({text} AS DOUBLE), {year})"
        start = f"round(floor(round({number} / {self.width!r}, 9)) * {self.width!r}, 9)"
        return f"try_cast({start} AS {'BIGINT' if self.width.is_integer() else 'DOUBLE'})::VARCHAR"


def _kinds_of(output: Output, name: str) -> list[str]:
    """The ids of a synset, and of its hyponyms and instances at any depth."""
    from scipy.sparse.csgraph import breadth_first_order

    lexicon = output.lexicon
    spelt = pa.array([name.strip().lower().encode(errors="replace").decode()])
    synset = max(lexicon.synset_name.index(spelt[0]).as_py(), lexicon.find_synsets(spelt)[0])
    if synset < 0 and (sense := lexicon.find_senses(spelt)[0]) >= 0:
        synset = lexicon.sense_synset[sense]
    if synset < 0:
        raise SensebeamError(
            f"--under {name}: give a synset, such as vehicle.n.01. "
            "`sensebeam senses WORD` lists a word's."
        )
    hyponyms = relation(Graph.open(output.home), HYPERNYM).T
    below = breadth_first_order(hyponyms, int(synset), return_predecessors=False)
    return lexicon.synset_id.take(below).to_pylist()


class Chosen(NamedTuple):
    """What a query is about. With no `senses`, that is all.

    A query of them stores `tally`, with a `sense` and a count `n`, in which it also counts the
    `multiwords`. So the note on those takes no scan of its own.
    """

    senses: Sequence[str]
    pos: str | None = None
    under: bool = False  # the table `kinds` has each `synset` and what it is `under`
    parts: bool = False  # whether uses inside multiwords count
    multiwords: Sequence[str] = ()  # the senses of those that hold a named word


def chosen_senses(output: Output, words: Names | Chosen, under: Names, pos: str | None) -> Chosen:
    """Those of the `words` that lie `under` a synset. What is already chosen is given back."""
    if isinstance(words, Chosen):
        return words
    words, tops = listed(words), list(dict.fromkeys(listed(under)))
    parts = bool(words) and output.has_parts  # a word that is named is wanted inside multiwords too
    senses = [sense for word in words for sense in output.senses_of(word, pos, parts)]
    multiwords = _multiwords_with(output, senses) if senses else []
    if tops:
        kinds = [{"under": top, "synset": each} for top in tops for each in _kinds_of(output, top)]
        output.database.register("kinds", pa.Table.from_pylist(kinds))
        sql = """
            SELECT sense FROM senses SEMI JOIN kinds USING (synset) SEMI JOIN tags USING (sense)
            WHERE pos = coalesce($pos, pos)"""
        found = set(output.table(sql, parts=parts, pos=pos)["sense"].to_pylist())
        if not (senses := sorted(found.intersection(senses or found))):
            raise SensebeamError(f"{output.folder} has no such tag under {', '.join(tops)}.")
    return Chosen(senses, pos, bool(tops), parts, multiwords)


def _multiwords_with(output: Output, senses: Sequence[str]) -> list[str]:
    """The senses of the multiwords that hold a form of one of these senses' words."""
    words = output.rows(f"SELECT DISTINCT lemma, pos FROM senses WHERE {AMONG}", senses=senses)
    forms = sorted({form for word in words for form in output.forms_of(**word)})
    sql = f"""
        SELECT sense FROM senses WHERE NOT list_contains($forms, lemma) AND NOT {AMONG}
            AND regexp_matches(replace(lemma, '-', '_'), '(^|_)(' || $pattern || ')(_|$)')"""
    pattern = "|".join(rf"\Q{form.replace('-', '_')}\E" for form in forms)
    return output.table(sql, senses=senses, forms=forms, pattern=pattern)["sense"].to_pylist()


class Selection:
    """Stores `numbered`: the `thing` and `word` of each sense, and whether it is `chosen`.

    Where senses are counted, it also has the chosen words' other senses, for their shares.
    Where a column's values are counted, `keys` is empty and `value` is its SQL.
    """

    def __init__(self, output: Output, of: str, by: Names, chosen: Chosen) -> None:
        things: dict[str, tuple[list[str], list[str]]]
        things = _THINGS | ({"under": (["under"], [])} if chosen.under else {})
        self.of = of = one_of(of, "--of", [*things, *output.extras, _EVERY_TAG])
        self.groups = list({(g := Group.parse(output, t)).name: g for t in listed(by)}.values())
        self.by = [group.name for group in self.groups]
        if of in self.by:
            raise SensebeamError(f"--of and --by both name {of}. Drop one.")
        self.keys, self.notes = things.get(of, ([], []))
        self.value = output.column(of) if of in output.extras and not self.keys else "'all'"
        self.cells = [group.sql(output.column(group.name)) for group in self.groups]
        senses = chosen.senses
        keys = ", ".join(self.keys or ["sense"])
        sql = f"""
            SELECT *, dense_rank() OVER (ORDER BY {keys}) - 1 AS thing,
                dense_rank() OVER (ORDER BY lemma, pos) AS word
            FROM (
                SELECT *, $everything OR sense IN (SELECT unnest($senses::VARCHAR[])) AS chosen
                FROM senses {"JOIN kinds USING (synset)" if self.keys == ["under"] else ""}
                WHERE pos = coalesce($pos, pos)
                QUALIFY bool_or(chosen) OVER (PARTITION BY lemma, pos)
            ) WHERE chosen OR {of == "sense"}"""
        output.store("numbered", sql, pos=chosen.pos, senses=senses, everything=not senses)
        described = ", ".join([keys, *self.notes])
        sql = f"SELECT DISTINCT ON (thing) {described} FROM numbered ORDER BY thing"
        self.things = output.table(sql).combine_chunks()
        self._output, self._chosen = output, chosen

    def tally(self, sql: str) -> None:
        """Stores a query of `counted`, which is the tags of interest, as the table `tally`."""
        senses, _, _, parts, multiwords = self._chosen
        wanted = "sense IN (SELECT sense FROM numbered UNION SELECT unnest($more::VARCHAR[]))"
        sql = f"FROM (WITH counted AS (FROM tags WHERE {wanted if senses else 'true'}) {sql})"
        self._output.store("tally", sql, parts=parts, **({"more": multiwords} if senses else {}))
