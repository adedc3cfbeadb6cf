"""The output folder. It holds one run, whose shards are committed one by one.

    part-00000-KEY.parquet            a shard; KEY stands for the input, options and models
    _documents/part-00000-KEY.pq      its documents; a search for *.parquet must not find them
    _rejects.ndjson, _manifest.json   written last
    _sensebeam/KEY/run.json           what KEY stands for
    _sensebeam/KEY/done/0.json        the shard's receipt, written after it

A shard counts only with a receipt that gives its size and checksum, so committing needs no atomic
rename. Any attempt at a shard writes the same bytes, so retries and twin runs do no harm.
"""

import contextlib
import fnmatch
import glob
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import IO, Any, NamedTuple

from filelock import FileLock, Timeout

from sensebeam.checksums import sha256_of
from sensebeam.documents import Reject
from sensebeam.errors import SensebeamError
from sensebeam.resources import storage
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.output.options import ENDINGS

MANIFEST = "_manifest.json"
REJECTS = "_rejects.ndjson"  # not .jsonl, which a glob for shards would match
DOCUMENTS = "_documents"
_STATE = "_sensebeam"
_INPUTS, _SPARES = "input", "spare"
_SHARD = re.compile(rf"(?:{DOCUMENTS}/)?part-\d+-(\w+)\.\w+")
_RUN_RECORD = re.compile(rf"{_STATE}/([0-9a-f]{{12}})/run\.json")


class Receipt(NamedTuple):
    split: int
    weight: int
    name: str  # of the shard
    bytes: int  # 0 if there is no file, for lack of anything to write
    tagged: int
    rejected: int
    tokens: int
    rows: int
    # The first release kept none of these.
    rejected_lines: int = 0
    sha256: str | None = None
    foreign_sentences: int = 0
    foreign_documents: int = 0
    documents_sha256: str | None = None


def _checksum(path: str) -> str | None:
    if not storage.file_at(path):
        return None
    with storage.open_file(path) as stream:
        return sha256_of(stream)


@dataclass(frozen=True)
class Run:
    """The files of one run."""

    folder: str
    key: str
    split_bytes: int

    @property
    def state(self) -> str:
        return f"{self.folder}/{_STATE}/{self.key}"

    @property
    def record(self) -> str:
        return f"{self.state}/run.json"

    @property
    def drafts(self) -> str:
        return f"{self.state}/drafts"

    @property
    def cuts(self) -> str:
        return f"{self.state}/cuts"

    @property
    def plan(self) -> str:
        return f"{self.state}/plan.json"

    @property
    def spares(self) -> str:
        return f"{self.folder}/{_STATE}/{_SPARES}"

    def shard_name(self, split: int, format_name: str) -> str:
        return f"part-{split:05d}-{self.key}.{ENDINGS[format_name]}"

    def documents_of(self, split: int) -> str:
        return f"{self.folder}/{DOCUMENTS}/part-{split:05d}-{self.key}.pq"

    def rejects_of(self, split: int) -> str:
        return f"{self.state}/done/{split}.rejects"

    def commit(self, receipt: Receipt) -> None:
        """Call once the shard is written. If the run was replaced meanwhile, the shard goes."""
        if not storage.file_at(self.record):
            storage.delete([f"{self.folder}/{receipt.name}", self.documents_of(receipt.split)])
            raise SensebeamError(
                f"{self.record} is missing. Either another run has overwritten this one, "
                "or the workers do not share the output folder with the driver."
            )
        path = f"{self.state}/done/{receipt.split}.json"
        storage.write_bytes(path, json.dumps(receipt._asdict()).encode(), self.drafts)

    def committed(self, receipts: list[Receipt] | None = None) -> dict[int, Receipt]:
        """Those of the receipts, by default all stored ones, whose files are whole, by split."""
        sizes = {file.path: file.size for file in storage.files_under(self.folder)}
        if receipts is None:
            paths = fnmatch.filter(sizes, f"{glob.escape(self.state)}/done/*.json")
            with ThreadPoolExecutor(8) as pool:
                receipts = [Receipt(**found) for found in pool.map(read_json, paths) if found]
        return {
            receipt.split: receipt
            for receipt in receipts
            if sizes.get(f"{self.folder}/{receipt.name}", 0) == receipt.bytes
            and (not receipt.rejected or self.rejects_of(receipt.split) in sizes)
        }

    def is_sound(self, receipt: Receipt) -> bool:
        """Reads the shard, as damage need change neither its size nor its time."""
        checksums = {
            f"{self.folder}/{receipt.name}": receipt.bytes and receipt.sha256,
            self.documents_of(receipt.split): receipt.documents_sha256,
        }
        return all(_checksum(path) == known for path, known in checksums.items() if known)

    def first_reject(self, receipts: list[Receipt]) -> Reject | None:
        for receipt in filter(attrgetter("rejected"), receipts):
            with storage.open_file(self.rejects_of(receipt.split)) as stream:
                return Reject(*json.loads(stream.readline()).values())
        return None

    def finish(self, receipts: list[Receipt], manifest: dict[str, Any]) -> None:
        _refuse_rivals(self)
        if rejecting := [receipt.split for receipt in receipts if receipt.rejected]:
            with storage.creating(f"{self.folder}/{REJECTS}", self.drafts) as stream:
                for split in rejecting:
                    stream.write(storage.read_bytes(self.rejects_of(split)))
        content = json.dumps(manifest, indent=2).encode()
        storage.write_bytes(f"{self.folder}/{MANIFEST}", content, self.drafts)
        storage.delete_folder(self.drafts)
        storage.delete_folder(self.cuts)
        storage.delete_folder(self.spares)

    def reopen(self) -> None:
        """Takes back the claim that the output is complete, and frees what a kill left."""
        storage.delete_folder(self.drafts)
        storage.delete([f"{self.folder}/{MANIFEST}", f"{self.folder}/{REJECTS}"])


def read_json(path: str) -> Any:
    """None for a file that a crash left half written."""
    try:
        return json.loads(storage.read_bytes(path))
    except ValueError:
        return None


def read_manifest(folder: str) -> dict[str, Any] | None:
    """None unless the folder holds a finished run."""
    path = f"{storage.absolute(folder)}/{MANIFEST}"
    manifest = read_json(path) if storage.file_at(path) else None
    return manifest if isinstance(manifest, dict) and "shards" in manifest else None


def _names(folder: str) -> list[str]:
    return [file.path.removeprefix(f"{folder}/") for file in storage.files_under(folder)]


def recorded_runs(folder: str) -> dict[str, dict[str, Any]]:
    """Each run's record, by key. A damaged record is empty."""
    names = (f"{_STATE}/{name}" for name in _names(f"{folder}/{_STATE}"))
    found = filter(None, map(_RUN_RECORD.fullmatch, names))
    records = {match[1]: read_json(f"{folder}/{match[0]}") or {} for match in found}
    for identity in (r["identity"] for r in records.values() if r and "inputs" not in r):
        reading = InputOptions.recorded(identity["reading"])  # the first release had fewer options
        identity["reading"] = json.loads(json.dumps(asdict(reading)))
    return records


def _refuse_rivals(run: Run) -> None:
    """An object store has no locks. Each run writes its record and then looks for others."""
    if recorded_runs(run.folder).keys() != {run.key}:
        raise SensebeamError(f"Another run is writing to {run.folder}. Choose another --output.")


@contextlib.contextmanager
def locked(folder: str) -> Iterator[None]:
    """Keeps other runs out of a local folder. The lock ends with the process, however that ends."""
    if storage.is_url(folder):
        yield
        return
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise SensebeamError(f"The output {folder} is a file. Name a folder.")
    os.makedirs(f"{folder}/{_STATE}", exist_ok=True)
    try:
        lock = FileLock(f"{folder}/{_STATE}/.lock").acquire(blocking=False)
    except Timeout:
        raise SensebeamError(
            f"Another run is writing to {folder}. Wait for it, or choose another --output."
        ) from None
    with lock:
        yield


@contextlib.contextmanager
def saved_input(folder: str, stream: IO[bytes]) -> Iterator[str]:
    """A copy of the stream, which workers, a rerun and `concordance` can read.

    It is named after its content, and is kept as long as the folder's run is of it.
    """
    copies = f"{folder}/{_STATE}/{_INPUTS}"
    with tempfile.TemporaryFile() as draft:
        shutil.copyfileobj(stream, draft)
        if not draft.tell():
            raise SensebeamError("Standard input is empty.")
        if not storage.file_at(path := f"{copies}/{sha256_of(draft)[:16]}/stdin"):
            with storage.creating(path) as copy:
                draft.seek(0)
                shutil.copyfileobj(draft, copy)
    try:
        yield path
    finally:
        if not any(path in record.get("inputs", ()) for record in recorded_runs(folder).values()):
            storage.delete_folder(path.rpartition("/")[0])


def claim(
    folder: str,
    identity: dict[str, Any],
    stamp: str,
    split_bytes: int,
    overwrite: bool,
    before_deleting: Callable[[], None] = lambda: None,
    inputs: Sequence[str] = (),
    follows: Run | None = None,
) -> Run:
    """The run of this identity that the folder holds, or else a new one.

    `identity` has all that decides the rows. `stamp` is kept to spare reading the input again.
    `follows` is the run that this one updates, whose shards have been set aside.
    """
    identity = json.loads(json.dumps(identity))
    records, names = recorded_runs(folder), _names(folder)
    for key, record in records.items():
        if record.get("identity") == identity and not overwrite and len(records) == 1:
            return Run(folder, key, record["split_bytes"])
    spares = [name for name in names if overwrite and name.startswith(f"{_STATE}/{_SPARES}/")]
    overwrite = overwrite or follows is not None
    manifest = read_manifest(folder)
    keys = {*records, *([manifest["run"]] if manifest else [])}
    shards = [n for n in names if (m := _SHARD.fullmatch(n)) and m[1] in keys]
    last_files = [name for name in (MANIFEST, REJECTS) if name in names]
    foreign = [n for n in names if not n.startswith(f"{_STATE}/")] if not keys else []
    if last_files and not keys:
        raise SensebeamError(f"{folder} has another's {last_files[0]}. Choose another --output.")
    if not overwrite and foreign:
        raise SensebeamError(
            f"{folder} holds other files, such as {foreign[0]}. Choose an empty folder, "
            "or give --overwrite, which leaves them in place."
        )
    # A run that has no shard yet is dead if we hold the lock, but on an object store it may live.
    if not overwrite and (shards or manifest or (records and storage.is_url(folder))):
        raise SensebeamError(
            f"{folder} holds output {_difference(records, identity)}. "
            "Give --overwrite to replace it, or choose another --output."
        )
    if shards or manifest:
        before_deleting()
    # In this order, so that a kill between the steps leaves no false claim and nothing orphaned.
    storage.delete([f"{folder}/{name}" for name in (*last_files, *shards, *spares)])
    for key in records:
        storage.delete_folder(f"{folder}/{_STATE}/{key}")
    copies = (f"{folder}/{name}" for name in names if name.startswith(f"{_STATE}/{_INPUTS}/"))
    storage.delete([path for path in copies if path not in inputs])
    record = {"identity": identity, "split_bytes": split_bytes}
    if follows:  # its shards are not those of a fresh run, so it needs another key
        record |= {"follows": follows.key}
    key = hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:12]
    run = Run(folder, key, split_bytes)
    content = json.dumps(record | {"stamp": stamp, "inputs": inputs}, indent=2).encode()
    storage.write_bytes(run.record, content, run.drafts)
    try:
        _refuse_rivals(run)
    except SensebeamError:
        storage.delete([run.record])
        raise
    return run


def _difference(records: dict[str, dict[str, Any]], identity: dict[str, Any]) -> str:
    old = next(iter(records.values()), {}).get("identity") or identity
    for part in ("options", "reading", "writing"):
        for name, value in identity[part].items():
            if (before := old.get(part, {}).get(name)) != value:
                return f"made with other options ({name} was {json.dumps(before)[:80]})"
    causes = {"input": "from other input", "models": "from other models"}
    return next((causes[part] for part in causes if old[part] != identity[part]), "of another run")
