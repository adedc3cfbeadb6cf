"""One self-contained HTML page about an output, or about two."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sensebeam.errors import InputError
from sensebeam.explore import survey
from sensebeam.explore.output import AMONG, Output
from sensebeam.explore.page import render
from sensebeam.explore.survey import Entry, Excerpts, Row
from sensebeam.explore.trends import LEAST_USES, Trends, choose_fields, take_trends
from sensebeam.resources import storage
from sensebeam.resources.corpus.not_data import is_report
from sensebeam.resources.destinations import check_destination

_DIFFERENCES, _LEAST_USES_IN_EACH = 40, 5
# The share of uses that would have to change sense, less twice its standard error.
_DIFFERING_WORDS = f"""
    SELECT lemma, pos, sum(abs(a / all_a - b / all_b)) / 2 AS difference,
        difference - sum(sqrt(pooled * (1 - pooled) * (1 / all_a + 1 / all_b))) AS beyond_chance
    FROM (
        SELECT lemma, pos, coalesce(totals.count, 0) AS a, coalesce(other.count, 0) AS b,
            sum(a) OVER word AS all_a, sum(b) OVER word AS all_b,
            (a + b) / (all_a + all_b) AS pooled
        FROM totals FULL JOIN other USING (lemma, pos, sense_key)
        WINDOW word AS (PARTITION BY lemma, pos)
    )
    WHERE least(all_a, all_b) >= {_LEAST_USES_IN_EACH}
    GROUP BY lemma, pos HAVING beyond_chance > 1e-9
    ORDER BY round(beyond_chance, 9) DESC, lemma, pos LIMIT {_DIFFERENCES}"""


def write_report(
    outputs: Sequence[Output],
    page: Path,
    overwrite: bool,
    top: int,
    words: Sequence[str],
    lines: int,
    by: str | None,
) -> int:
    """Gives the page's size. An earlier report is replaced."""
    for output in outputs:
        output.refuse_inside(page, "--output")
    corpora = [name for output in outputs for name in output.manifest["input"]["paths"]]
    path = check_destination(page, corpora, overwrite, is_report)
    content = report(outputs, top, words, lines, by).encode(errors="replace")
    storage.write_bytes(path, content)
    return len(content)


def report(
    outputs: Sequence[Output], top: int, words: Sequence[str], lines: int, by: str | None = None
) -> str:
    """Lists the named `words`, the `top` frequent ones, and any that another section shows."""
    fields = choose_fields(outputs, by)
    corpora = [_describe_corpus(*pair) for pair in zip(outputs, _names(outputs), strict=True)]
    every_word = _describe_words(outputs)
    differences = _differences(*outputs) if len(outputs) > 1 else {}
    samples = list(map(survey.take_samples, outputs))
    named = list(_named(outputs, words))
    shown = {*list(every_word)[: top or None], *differences}
    shown.update(word for sample in samples for word in sample.words)
    order = dict.fromkeys([*named, *(word for word in every_word if word in shown)])
    listed = {word: every_word[word] for word in order}
    for side, (output, field) in enumerate(zip(outputs, fields, strict=True)):
        senses = {
            sense["ids"][side]: word
            for word in listed.values()
            for sense in word["senses"]
            if sense["counts"][side]
        }
        drawn = [
            sense
            for sense, word in senses.items()
            if word["counts"][side] >= LEAST_USES or (word["lemma"], word["pos"]) in named
        ]
        corpora[side] |= _findings(
            output,
            survey.take_excerpts(output, samples[side], list(senses), lines),
            take_trends(output, field, drawn) if field else None,
            list(senses),
        )
    return render(
        corpora=corpora,
        words=listed,
        word_count=len(every_word),
        differences=differences,
        index=_index(outputs, every_word, listed),
    )


def _named(outputs: Sequence[Output], words: Sequence[str]) -> Iterator[Entry]:
    """A word that is asked for must be in one output at least."""
    for word in words:
        for output in outputs:
            try:
                senses = output.senses_of(word)
            except InputError:
                if output is outputs[-1]:
                    raise
            else:
                sql = f"SELECT DISTINCT lemma, pos FROM totals WHERE {AMONG} ORDER BY ALL"
                yield from ((row["lemma"], row["pos"]) for row in output.rows(sql, senses=senses))
                break


def _names(outputs: Sequence[Output]) -> list[str]:
    """The ends of the folders' paths, from where they differ. The page may be passed on."""
    folders = [output.folder for output in outputs]
    names = list(map(os.path.basename, folders))
    if len(set(names)) < len(set(folders)):
        return [os.path.relpath(folder, os.path.commonpath(folders)) for folder in folders]
    return names


def _differences(first: Output, second: Output) -> dict[Entry, float]:
    first.database.register("other", second.table("FROM totals"))
    return {(row["lemma"], row["pos"]): row["difference"] for row in first.rows(_DIFFERING_WORDS)}


def _describe_corpus(output: Output, name: str) -> Row:
    manifest = output.manifest
    return survey.take_totals(output) | {
        "name": name,
        "method": "a lexical-sample model" if manifest["options"]["model"] else manifest["method"],
        "wordnet": output.lexicon.title,
        "documents": manifest["counts"]["tagged"],
        "tokens": manifest["counts"]["tokens"],
        "is_partial": output.is_partial,
    }


def _findings(
    output: Output, excerpts: Excerpts, trends: Trends | None, senses: Sequence[str]
) -> Row:
    collocates, sampled_tags = survey.take_collocates(output, senses)
    return {
        "excerpts": excerpts,
        "trends": trends,
        "collocates": collocates,
        "sampled_tags": sampled_tags,
        "meanings": {
            r["sense"]: r for r in output.rows(f"FROM totals WHERE {AMONG}", senses=senses)
        },
    }


def _describe_words(outputs: Sequence[Output]) -> dict[Entry, Row]:
    """The most frequent first. `ids`, `counts` and `shares` have an item for each output."""
    found: dict[Entry, dict[str, Row]] = defaultdict(dict)
    sides = range(len(outputs))
    for side, output in enumerate(outputs):
        for row in output.rows("FROM totals"):
            blank = {"ids": [None for _ in sides], "counts": [0 for _ in sides]}
            sense = found[row["lemma"], row["pos"]].setdefault(row["sense_key"], row | blank)
            sense["ids"][side], sense["counts"][side] = row["sense"], row["count"]
    words: dict[Entry, Row] = {}
    for (lemma, pos), by_key in found.items():
        senses = list(by_key.values())
        counts = [sum(sense["counts"][side] for sense in senses) for side in sides]
        for sense in senses:
            sense["shares"] = [sense["counts"][side] / max(counts[side], 1) for side in sides]
        senses.sort(key=lambda sense: (-sum(sense["shares"]), sense["sense_key"]))
        words[lemma, pos] = {"lemma": lemma, "pos": pos, "counts": counts, "senses": senses}
    return dict(sorted(words.items(), key=lambda item: (-sum(item[1]["counts"]), item[0])))


def _index(
    outputs: Sequence[Output], words: dict[Entry, Row], listed: dict[Entry, Row]
) -> list[list[object]]:
    """What the search knows of each word of the corpora: its counts, forms and senses' names."""
    forms: dict[Entry, set[str]] = defaultdict(set)
    for output in outputs:
        for row in survey.take_forms(output):
            forms[row["lemma"], row["pos"]].update(row["forms"])
    for word in listed:
        forms[word].update(outputs[0].forms_of(*word))
    names = ("sense_key", "synset_name", "synset")
    return [
        [
            *word,
            about["counts"],
            sorted(forms[word] - {word[0]}),
            [sense[name] for sense in about["senses"] for name in names if sense[name]],
        ]
        for word, about in words.items()
    ]
