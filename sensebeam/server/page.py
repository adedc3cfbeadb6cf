"""The page, as one response that may load nothing else."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from starlette.responses import HTMLResponse

from sensebeam.server import limits


def page(subtitle: str) -> HTMLResponse:
    html, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    content = Template(html).substitute(
        style=style, script=script, subtitle=escape(subtitle), body_bytes=limits.BODY_BYTES
    )
    return HTMLResponse(content, headers={"Content-Security-Policy": policy})


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
