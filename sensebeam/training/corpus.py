"""Reads SemCor and the user's corpora into one token table."""

import operator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.corpus import with_guessed_lemmas, with_guessed_tags
from sensebeam.errors import InputError
from sensebeam.home import Recipe
from sensebeam.progress import say
from sensebeam.tokens import tagged_senses, with_columns
from sensebeam.training import Job


def train(job: Job) -> None:
    corpora = _own_corpora(job)
    if job.prepared_corpus or _outlives_its_files(job, corpora):
        return
    semcor, own = job.sources.semcor(), job.sources.own_corpora(corpora)
    sources = semcor.records + [record for _, dataset in own for record in dataset.records]
    settings = {"corpora": list(map(str, corpora))} if corpora else {}
    recipe = Recipe("corpus", ("lexicon",), sources, settings)
    if job.home.is_current(recipe):
        return
    readers = semcor.read() + [dataset.read for _, dataset in own]
    say(f"Reading {len(readers)} sense-tagged files")
    tables = job.runner.map(operator.call, readers, "Sense-tagged files")
    for position, (path, _) in enumerate(own, len(readers) - len(own)):
        _check_keys(job, path, tables[position])
        tables[position] = _with_own_ids(tables[position], f"{position}-{path.name}")
    tokens = with_guessed_tags(pa.concat_tables(tables))
    _, senses = tagged_senses(tokens, job.lexicon)
    unresolved = int(np.count_nonzero(senses < 0))
    with job.home.build(recipe) as draft:
        draft.save_table("tokens", with_guessed_lemmas(tokens, job.lexicon))
        draft.counts.update(
            files=len(readers), tokens=len(tokens), keys=len(senses), unresolved_keys=unresolved
        )
    say(f"  {len(senses):,} sense keys, of which {unresolved:,} are not in WordNet 3.0")


def _own_corpora(job: Job) -> list[Path]:
    """Those named now, else those of the last training, which a plain rerun must not drop."""
    if job.corpora or job.semcor_only:
        return list(dict.fromkeys(path.resolve() for path in job.corpora))
    manifest = job.home.manifest("corpus")
    return list(map(Path, manifest["settings"].get("corpora", []))) if manifest else []


def _outlives_its_files(job: Job, corpora: list[Path]) -> bool:
    """Whether the home holds the only copy of a corpus that the user once added."""
    gone = not all(path.exists() for path in corpora)
    return gone and not job.home.problem("corpus") and not job.home.is_packed("corpus")


def _with_own_ids(tokens: pa.Table, prefix: str) -> pa.Table:
    """So that documents of two files never run together."""
    return with_columns(tokens, doc_id=pc.binary_join_element_wise(prefix, tokens["doc_id"], "/"))


def _check_keys(job: Job, path: Path, tokens: pa.Table) -> None:
    _, senses = tagged_senses(tokens, job.lexicon)
    if (known := np.count_nonzero(senses >= 0)) * 2 <= len(senses):
        cause = f"only {known:,} of its {len(senses):,} sense keys are in WordNet 3.0."
        raise InputError(path, None, f"{cause} `sensebeam map` converts other versions' keys.")
