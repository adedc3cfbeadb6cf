"""Tags a split of a corpus into a shard. The driver imports this, so it does not import Beam."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

from sensebeam.checksums import sha256_of
from sensebeam.documents import Reject, analyse_documents, tag
from sensebeam.resources import storage
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.reader import read_documents
from sensebeam.resources.corpus.splits import Split
from sensebeam.resources.output.folder import Receipt, Run
from sensebeam.resources.output.options import OutputOptions
from sensebeam.resources.output.writers import documents_writer, shard_writer
from sensebeam.transforms.counters import add_to_counters
from sensebeam.transforms.taggers import TaggerRecipe

COUNTS = (
    "tagged",
    "rejected",
    "tokens",
    "rows",
    "rejected_lines",
    "foreign_sentences",
    "foreign_documents",
)


@dataclass(frozen=True)
class ShardJob:
    """All that a worker needs beside a split."""

    tagger: TaggerRecipe
    reading: InputOptions
    writing: OutputOptions
    kept: pa.Schema
    schema: pa.Schema
    run: Run
    beam_args: tuple[str, ...] = ()


def write_shard(split: Split, job: ShardJob) -> Receipt:
    """Gives the receipt once the shard is committed. Safe to retry."""
    storage.use_beam_options(job.beam_args)
    run, name = job.run, job.run.shard_name(split.number, job.writing.format)
    with (
        storage.creating(run.rejects_of(split.number), run.drafts) as rejects,
        storage.creating(f"{run.folder}/{name}", run.drafts) as shard,
        storage.creating(run.documents_of(split.number), run.drafts) as listing,
    ):
        counts = _tag(split, job, shard, listing, rejects)
        size, checksum, of_listing = shard.tell(), sha256_of(shard), sha256_of(listing)
    numbers = {key: counts[key] for key in COUNTS}
    receipt = Receipt(
        split.number,
        split.weight,
        name,
        size,
        sha256=checksum,
        documents_sha256=of_listing,
        **numbers,
    )
    run.commit(receipt)
    add_to_counters(counts.items())
    return receipt


def _tag(
    split: Split, job: ShardJob, shard: IO[bytes], listing: IO[bytes], rejects: IO[bytes]
) -> Counter[str]:
    tagger = job.tagger.open()
    counts: Counter[str] = Counter()

    def set_aside(reject: Reject) -> None:
        if job.reading.on_error == "fail":
            raise reject.error()
        record = {"file": reject.path, "line": reject.line, "cause": reject.cause}
        rejects.write(json.dumps(record | {"lines": reject.lines}).encode() + b"\n")
        counts.update(rejected=1, rejected_lines=reject.lines)

    documents = read_documents(split.pieces, job.reading, job.kept)
    kept = list(job.schema)[len(job.schema) - len(job.kept) :]  # under the rows' names for them
    with (
        shard_writer(shard, job.writing, job.schema) as write,
        documents_writer(listing, kept) as write_documents,
    ):
        for analysed in analyse_documents(tagger, documents, set_aside):
            tags = tag(tagger, analysed, job.writing.lemmas, coded=job.writing.format == "parquet")
            write(analysed, tags)
            write_documents(analysed)
            counts.update(
                tagged=len(analysed.documents), tokens=len(analysed.batch), rows=len(tags)
            )
            counts.update(analysed.batch.foreign_counts())
    return counts
