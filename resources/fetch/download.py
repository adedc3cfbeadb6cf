"""Downloads that are checked, and that carry on where an earlier try stopped."""

import gzip
import hashlib
import re
import ssl
import zlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

import requests
import urllib3

from sensebeam.checksums import sha256_of
from sensebeam.errors import SensebeamError
from sensebeam.progress import bar

# For a request that gets no answer, or a busy server's. A Retry-After header is obeyed.
# `other` counts refused certificates, which waiting does not mend.
RETRY = urllib3.Retry(
    6, connect=3, other=1, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504)
)
_STALLS = 3  # answers in a row that broke off and took the file no further
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 18


class _Adapter(requests.adapters.HTTPAdapter):
    """Trusts the system's certificates, or those of SSL_CERT_FILE, beside requests' own."""

    def build_connection_pool_key_attributes(self, *arguments: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments)
        return host, {**pool, "ssl_context": ssl.create_default_context()}


def gunzipped_sha256(path: Path) -> str | None:
    """Of what the file holds, since equal content can be compressed in many ways."""
    try:
        with gzip.open(path) as stream:
            return sha256_of(stream)
    except (EOFError, OSError, zlib.error):
        return None


def git_blob_hash(path: Path) -> str:
    return hashlib.sha1(b"blob %d\0" % path.stat().st_size + path.read_bytes()).hexdigest()


def download(
    url: str, path: Path, checksum: str | None, digest: Callable[[Path], str | None] = sha256_of
) -> None:
    """`path` appears only once it is whole and has the `checksum`, if one is given."""

    def is_right(file: Path) -> bool:
        return file.is_file() and (found := digest(file)) is not None and checksum in (None, found)

    if is_right(path):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    for _ in range(2 if partial.exists() else 1):  # what an earlier run left may be damaged
        try:
            _receive(url, partial, path.name)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            hint = "Run the command again to carry on."
            if isinstance(error, requests.exceptions.SSLError):
                hint = "If your network has its own certificate, set SSL_CERT_FILE to that file."
            raise _failure(f"Could not download {url} ({error}). {hint}") from None
        if is_right(partial):
            partial.replace(path)
            return
        partial.unlink()
    raise _failure(
        f"{url} does not have the expected content, so it was not kept. "
        "Try again, or get the file yourself and use --sources."
    )


def _failure(message: str) -> SensebeamError:
    return SensebeamError(re.sub(r"//[^/\s]*@", "//", message))  # a mirror's password


def _receive(url: str, partial: Path, name: str) -> None:
    furthest = stalls = 0
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Adapter(max_retries=RETRY))
        while True:
            try:
                return _append(session, url, partial, name)
            except urllib3.exceptions.HTTPError:  # only from the body: requests wraps the others
                size = partial.stat().st_size
                furthest, stalls = (size, 0) if size > furthest else (furthest, stalls + 1)
                if stalls == _STALLS:
                    raise


def _append(session: requests.Session, url: str, partial: Path, name: str) -> None:
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={done}-"} if done else {})}
    with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and done:
            return  # nothing is left
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            done = 0
        left = response.headers.get("Content-Length")
        total = done + int(left) if left else None
        with (
            partial.open("ab" if done else "wb") as file,
            bar(None, name, total=total, initial=done, unit="B", unit_scale=True) as progress,
        ):
            # Not `iter_content`, which drops a chunk that the connection's end cuts short.
            while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
                progress.update(file.write(chunk))
