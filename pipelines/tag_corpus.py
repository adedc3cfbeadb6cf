"""Tags a corpus into a folder of shards. Run again, it does only what is missing."""

import errno
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.documents import tag_schema
from sensebeam.errors import SensebeamError
from sensebeam.options import Options
from sensebeam.pipelines.corpus_check import CorpusCheck, nothing_to_tag
from sensebeam.pipelines.corpus_plan import plan_corpus, split_size
from sensebeam.pipelines.runner import Progress, Runner
from sensebeam.pipelines.shards import COUNTS, ShardJob, write_shard
from sensebeam.progress import bar, say
from sensebeam.resources import storage
from sensebeam.resources.corpus.files import Corpus, find_recorded
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.reader import kept_columns
from sensebeam.resources.output import folder, reuse
from sensebeam.resources.output.folder import Receipt, Run
from sensebeam.resources.output.options import OutputOptions
from sensebeam.resources.output.rows import row_schema
from sensebeam.transforms.taggers import TaggerRecipe
from sensebeam.wordnet.lexicon import Lexicon

FORMAT_VERSION = 1


class RunSummary(NamedTuple):
    manifest: dict[str, Any]
    written: list[Receipt]  # by this call; the other shards were there already


def tag_corpus(
    inputs: Sequence[str],
    output: str,
    *,
    home: str | None = None,
    options: Options = Options(),  # noqa: B008 (all four are frozen)
    reading: InputOptions = InputOptions(),  # noqa: B008
    writing: OutputOptions = OutputOptions(),  # noqa: B008
    runner: Runner = Runner(),  # noqa: B008
    overwrite: bool = False,
    split_bytes: int | None = None,
) -> RunSummary:
    """`inputs`, `output` and `home` are paths or URLs. Checks come before any deletion."""
    storage.use_beam_options(runner.beam_args)
    output = storage.absolute(output)
    _check_format(writing, options)
    records = list(filter(None, folder.recorded_runs(output).values()))
    known = {record["stamp"]: record["identity"]["input"] for record in records}
    corpus = find_recorded(inputs, reading, output, {} if overwrite else known)
    released = [record["identity"]["input"] for record in records if "inputs" not in record]
    if released and not overwrite and corpus.fingerprint(known) in released:
        reading = replace(reading, detect=False)  # the first release's run carries on as it began
        corpus = replace(corpus, reading=reading)
    tagger = TaggerRecipe.of(home, options)
    _check_lemmas(writing.lemmas, tagger.open().lexicon)
    kept = kept_columns(corpus)
    schema = row_schema(tag_schema(tagger.open()), writing, kept)
    check = CorpusCheck(corpus, kept, tagger.open())
    check.has_text()
    try:
        with folder.locked(output):
            identity = _identity(corpus, tagger, writing, known)
            size = split_bytes or split_size(corpus, options, runner)
            before = check.may_replace_output
            if old := None if overwrite else reuse.outgrown_run(output, identity, corpus.inputs):
                check.has_records()
                reuse.set_shards_aside(old)
                size = old.split_bytes  # so that files are cut as they were
            run = folder.claim(
                output, identity, corpus.stamp, size, overwrite, before, corpus.inputs, old
            )
            job = ShardJob(tagger, reading, writing, kept, schema, run, runner.beam_args)
            receipts, written = _write_missing(corpus, job, identity, runner)
            manifest = _manifest(corpus, job, identity, receipts)
            if manifest["counts"]["read"] and not manifest["counts"]["tokens"]:
                raise nothing_to_tag(run.first_reject(receipts))
            run.finish(receipts, manifest)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SensebeamError(
            f"Writing to {output} failed ({error.strerror}). "
            "Make room, and run the same command again to carry on."
        ) from None
    return RunSummary(manifest, written)


def _check_format(writing: OutputOptions, options: Options) -> None:
    if writing.has_rows:
        return
    if options.ranked:
        raise SensebeamError(f"{writing.format} holds one sense a word. Use parquet or jsonl.")
    if options.parts:
        raise SensebeamError(f"{writing.format} has no line for --parts. Use parquet or jsonl.")
    if writing.with_text:
        raise SensebeamError(f"{writing.format} holds the whole text already. Drop --with-text.")


def _check_lemmas(lemmas: tuple[str, ...], lexicon: Lexicon) -> None:
    if not lemmas:
        return
    known = pc.is_in(pa.array(lemmas), lexicon.entry_lemma).to_pylist()
    if unknown := [lemma for lemma, found in zip(lemmas, known, strict=True) if not found]:
        message = f"--lemmas: WordNet has no {', '.join(map(repr, unknown[:10]))}."
        if not any(known):
            raise SensebeamError(f"{message} Give base forms, or a file that exists.")
        say(f"{message} {len(unknown):,} of {len(lemmas):,} lemmas can give no rows.")


def _identity(
    corpus: Corpus, tagger: TaggerRecipe, writing: OutputOptions, known: dict[str, str]
) -> dict[str, Any]:
    return {
        "version": version("sensebeam"),
        "input": corpus.fingerprint(known),
        "models": dict(tagger.fingerprints),
        "options": asdict(tagger.options),
        # A run that failed on a bad record may carry on with `--on-error skip`.
        "reading": asdict(corpus.reading) | {"on_error": None},
        "writing": asdict(writing),
    }


def _sound(run: Run, receipts: dict[int, Receipt]) -> dict[int, Receipt]:
    with ThreadPoolExecutor(4) as pool:
        checks = pool.map(run.is_sound, receipts.values())
        sound = dict(
            zip(receipts, bar(checks, "Checking the shards", total=len(receipts)), strict=True)
        )
    for number, receipt in receipts.items():
        if not sound[number]:
            say(f"{receipt.name} is damaged, and is written again.")
    return {number: receipt for number, receipt in receipts.items() if sound[number]}


def _write_missing(
    corpus: Corpus, job: ShardJob, identity: dict[str, Any], runner: Runner
) -> tuple[list[Receipt], list[Receipt]]:
    """The receipts of all the shards, and those of the shards that had to be written."""
    run = job.run
    done = run.committed()
    if job.reading.on_error == "fail":
        for receipt in done.values():
            if receipt.rejected:
                raise SensebeamError(
                    f"{run.folder} holds a run that set bad records aside. Give --on-error skip."
                )
    done = _sound(run, done)
    manifest = folder.read_manifest(run.folder)
    if manifest and manifest["splits"] == len(done):
        return sorted(done.values()), []
    run.reopen()
    splits = plan_corpus(corpus, run.split_bytes, run.cuts, runner)
    spares = reuse.spare_shards(run)
    decisive = json.dumps([identity | {"input": None}, [str(field) for field in job.schema]])
    splits, plan = reuse.plan_around(list(spares), splits, corpus, decisive, run)
    if not {(r.split, r.weight) for r in done.values()} <= {(s.number, s.weight) for s in splits}:
        raise reuse.cut_otherwise(run)
    taken = [
        reuse.take_spare(run, spare, planned.source, split, job.writing.format)
        for split, planned in zip(splits, plan, strict=True)
        if split.number not in done and (spare := spares.get(planned))
        if not spare.rejected or job.reading.on_error == "skip"
    ]
    done |= _sound(run, run.committed(taken))
    missing = [split for split in splits if split.number not in done]
    if done:
        say(f"Carrying on: {len(done):,} of {len(splits):,} shards are done.")
    # One of unusual weight, such as a long novel, must not be left until last.
    missing.sort(key=lambda split: -(split.weight // (2 * run.split_bytes)))
    settings = {
        "total": sum(split.weight for split in splits),
        "initial": sum(receipt.weight for receipt in done.values()),
        "unit": "B",
        "unit_scale": True,
        "smoothing": 0,  # shards end in bursts, so only the mean rate tells the time left
    }
    progress = Progress("Tagging", attrgetter("weight"), settings)
    written = runner.map(partial(write_shard, job=job), missing, progress)
    done = run.committed([*done.values(), *written])
    if len(done) != len(splits):
        raise SensebeamError(
            f"{len(splits) - len(done):,} shards are missing from {run.folder}. Was it changed "
            "meanwhile, or do the workers have other disks? Run again to write them."
        )
    return sorted(done.values()), written


def _manifest(
    corpus: Corpus, job: ShardJob, identity: dict[str, Any], receipts: list[Receipt]
) -> dict[str, Any]:
    counts = {name: sum(getattr(receipt, name) for receipt in receipts) for name in COUNTS}
    return {
        "format_version": FORMAT_VERSION,
        "version": identity["version"],
        "run": job.run.key,
        "method": job.tagger.options.method,
        "wordnet": job.tagger.open().lexicon.title,
        "format": job.writing.format,
        "counts": {"read": counts["tagged"] + counts["rejected"], **counts},
        "input": {
            "paths": corpus.inputs,
            "files": len(corpus.files),
            "bytes": sum(file.size for file in corpus.files),
            "fingerprint": identity["input"],
            "stamp": corpus.stamp,
            "left_out": corpus.left_out,
        },
        "home": job.tagger.home,
        "models": identity["models"],
        "options": identity["options"],
        "reading": asdict(job.reading),
        "writing": identity["writing"],
        "columns": job.schema.names,
        "rejects": folder.REJECTS if counts["rejected"] else None,
        # Shards that the first release wrote have no list of their documents.
        "documents": folder.DOCUMENTS if all(r.documents_sha256 for r in receipts) else None,
        "splits": len(receipts),
        "shards": [
            {"name": receipt.name, "rows": receipt.rows, "bytes": receipt.bytes}
            for receipt in receipts
            if receipt.bytes
        ],
    }
