"""The company that a word keeps: its collocates, and the multiwords that hide its uses."""

import pyarrow as pa

from sensebeam.errors import InputError, SensebeamError
from sensebeam.explore.output import AMONG, Output, Shards
from sensebeam.explore.selection import Chosen, Names, chosen_senses

_WINDOW = 4  # tagged words on each side, within the sentence
_LEAST_COUNT = 2
_NAMED_MULTIWORDS = 3
_TALLY = "SELECT sense, count(*) AS n FROM tags GROUP BY sense"
_MULTIWORDS = f"""
    SELECT lemma, pos, sum(n)::BIGINT AS count FROM tally JOIN senses USING (sense)
    WHERE {AMONG} GROUP BY ALL ORDER BY count DESC, lemma, pos"""
_COLLOCATES = f"""
    FROM (
        WITH words AS (
            SELECT sense, lemma, pos, dense_rank() OVER (ORDER BY lemma, pos) AS word, n,
                sum(n) OVER (PARTITION BY lemma, pos) AS uses
            FROM senses JOIN tally USING (sense)
        ), windows AS (
            SELECT sense, doc_id, word AS own, list(word) OVER (
                PARTITION BY shard, doc_id, sentence ORDER BY start
                ROWS BETWEEN {_WINDOW} PRECEDING AND {_WINDOW} FOLLOWING
            ) AS near
            FROM tags SEMI JOIN (SELECT shard, doc_id, sentence FROM tags WHERE {AMONG})
                USING (shard, doc_id, sentence)
            JOIN (SELECT sense, word FROM words) USING (sense)
            QUALIFY {AMONG}
        ), pairs AS (
            SELECT sense, word, count(*) AS count, count(DISTINCT doc_id) AS documents
            FROM (SELECT sense, doc_id, own, unnest(list_distinct(near)) AS word FROM windows)
            WHERE word != own GROUP BY ALL HAVING count >= {_LEAST_COUNT}
        )
        SELECT senses.lemma, senses.pos, sense_key, synset_name,
            other.lemma AS collocate, other.pos AS collocate_pos, count, documents,
            round(14 + log2(2 * count / (n + uses)), 2) AS log_dice, sense, n
        FROM pairs JOIN senses USING (sense) JOIN (SELECT sense, n FROM words) USING (sense)
        JOIN (SELECT DISTINCT word, lemma, pos, uses FROM words) other USING (word)
    )
    QUALIFY row_number() OVER (
        PARTITION BY sense ORDER BY log_dice DESC, collocate, collocate_pos
    ) <= $top
    ORDER BY n DESC, sense, log_dice DESC, collocate, collocate_pos"""


def collocates(
    output: Output,
    words: Names | Chosen = (),
    pos: str | None = None,
    top: int | None = None,
    under: Names = (),
    shards: Shards = None,
) -> pa.Table:
    """For each sense, the `top` words by logDice. `count` is of its uses that have one nearby."""
    if output.is_partial:
        cause = "has only some lemmas, so no collocates. Tag the corpus without --lemmas."
        raise InputError(output.folder, None, cause)
    chosen = chosen_senses(output, words, under, pos)
    if not chosen.senses:
        raise SensebeamError("Collocates are of a sense. Give --word or --under.")
    output.store("tally", _TALLY, shards, parts=chosen.parts)
    found = output.table(
        _COLLOCATES, shards, parts=chosen.parts, senses=chosen.senses, top=top or 2**31
    )
    return found.drop_columns(["sense", "n"])


def multiwords(output: Output, words: Names, pos: str | None = None) -> pa.Table:
    """The tagged multiwords that hold a form of one of the words, the most frequent first."""
    chosen = chosen_senses(output, words, (), pos)
    output.store("tally", _TALLY)
    return output.table(_MULTIWORDS, senses=chosen.multiwords)


def multiword_note(output: Output, chosen: Chosen) -> str | None:
    """What became of the uses inside multiwords. Call after a query of the chosen senses."""
    if not chosen.multiwords or not (found := output.rows(_MULTIWORDS, senses=chosen.multiwords)):
        return None
    named = [f"{row['lemma']} {row['count']:,}" for row in found[:_NAMED_MULTIWORDS]]
    named += [f"and {len(found) - len(named):,} more"] * (len(found) > len(named))
    uses = f"{sum(row['count'] for row in found):,} ({', '.join(named)})"
    if chosen.parts:
        return (
            f"Uses inside multiwords are included, where --parts tagged them. Multiwords: {uses}."
        )
    return f"Uses inside multiwords are not included: {uses}."
