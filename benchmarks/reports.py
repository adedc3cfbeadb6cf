"""Time and peak memory of `counts`, `concordance` and `report` on a large output.

Real text is tagged once, into one shard. Hard links to the shard and to its input make the rest.
"""

import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.measure import print_table
from benchmarks.scale import sample_texts
from sensebeam.cli.options.common import home_option
from sensebeam.home import Home
from sensebeam.resources.corpus.files import find_corpus
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.output.folder import DOCUMENTS, MANIFEST, Run, read_manifest

_TOKENS_A_SHARD = 2_000_000
_ROWS_WITH_OWN_IDS = 10_000_000  # these shards must be written, not linked


def run(home: Home, *arguments: object) -> tuple[float, float, int]:
    """Wall seconds, CPU seconds and peak megabytes of the whole command."""
    main = "from sensebeam.cli import main; main()"
    command = [sys.executable, "-c", main, *map(str, arguments), "--home", str(home.path)]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) // 10**6
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak


def tag_sample(home: Home, folder: Path) -> tuple[Path, Path]:
    """An output with no text, and one with it."""
    corpus, plain, with_text = folder / "sample.jsonl", folder / "plain", folder / "with-text"
    with corpus.open("w") as stream:
        for number, text in enumerate(sample_texts(home, _TOKENS_A_SHARD)):
            print(
                json.dumps({"id": number, "year": 1900 + number % 100, "text": text}), file=stream
            )
    common = ["tag-corpus", corpus, "--keep", "year", "--split-size", "1G", "--workers", 1]
    run(home, *common, "--output", plain)
    run(home, *common, "--output", with_text, "--with-text")
    return plain, with_text


def enlarge(sample: Path, rows: int, own_ids: bool = False) -> tuple[Path, int]:
    """An output of at least so many rows, and how many it has."""
    manifest = read_manifest(str(sample)) or {}
    (receipt,) = Run(str(sample), manifest["run"], 0).committed().values()
    copies = -(-rows // receipt.rows)
    large = Path(tempfile.mkdtemp(dir=sample.parent))
    inputs, output = large / "input", Run(str(large / "output"), manifest["run"], 0)
    for folder in (inputs, Path(output.state), Path(output.folder, DOCUMENTS)):
        folder.mkdir(parents=True)
    os.link(dataclasses.replace(output, folder=str(sample)).record, output.record)
    manifest["shards"] = []
    (documents,) = (sample / DOCUMENTS).glob("part-*")
    for number in range(copies):
        os.link(manifest["input"]["paths"][0], inputs / f"{number:05d}.jsonl")
        os.link(documents, Path(output.folder, DOCUMENTS, f"part-{number:05d}.pq"))
        shard = Path(output.folder, output.shard_name(number, "parquet"))
        if own_ids:
            table = pq.read_table(sample / receipt.name)
            ids = pc.binary_join_element_wise(str(number), table["doc_id"], "/")
            pq.write_table(table.set_column(0, "doc_id", ids), shard, 150_000, compression="zstd")
        else:
            os.link(sample / receipt.name, shard)
        size = shard.stat().st_size
        output.commit(receipt._replace(split=number, name=shard.name, bytes=size))
        manifest["shards"].append({"name": shard.name, "rows": receipt.rows, "bytes": size})
    manifest["splits"] = copies
    manifest["counts"] = {name: count * copies for name, count in manifest["counts"].items()}
    stamp = find_corpus([str(inputs)], InputOptions()).stamp
    manifest["input"] |= {"paths": [str(inputs)], "stamp": stamp}
    Path(output.folder, MANIFEST).write_text(json.dumps(manifest))
    return Path(output.folder), copies * receipt.rows


def measure(home: Home, rows: int, folder: Path, exports: bool) -> Iterator[tuple[object, ...]]:
    plain, with_text = tag_sample(home, folder)
    page = ["--output", folder / "report.html"]
    cases = [
        (plain, "", ["counts"]),
        (plain, "", ["counts", "--by", "year", "--format", "csv"]),
        (with_text, "--with-text", ["concordance", "bank"]),
        (with_text, "--with-text", ["concordance", "bank", "--format", "csv"]),
        (with_text, "--with-text", ["report"]),
        (plain, "input", ["report"]),
    ]
    for sample, context, (name, *options) in cases:
        if options[-1:] == ["csv"] and not exports:
            continue
        large, size = enlarge(sample, rows)
        figures = run(home, name, large, *options, *(page if name == "report" else []))
        yield f"`{' '.join([name, *options])}`", context, size, *figures
    if not exports:
        return
    large, size = enlarge(plain, min(rows, _ROWS_WITH_OWN_IDS), own_ids=True)
    options = ["--by", "doc_id", "--format", "csv"]
    yield f"`counts {' '.join(options)}`", "", size, *run(home, "counts", large, *options)


@click.command()
@click.option("--rows", type=click.IntRange(1), default=400_000_000, show_default=True)
@click.option("--exports/--no-exports", default=True, help="Whether to time whole CSV files too.")
@home_option
def main(rows: int, exports: bool, home: Home) -> None:
    header = ["Command", "Context from", "Rows", "Seconds", "CPU seconds", "Peak MB"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, measure(home, rows, Path(folder), exports))


if __name__ == "__main__":
    main()
