import re
from ipaddress import ip_address
from typing import Any

import click

from sensebeam.cli.options.common import home_option, tagging_options
from sensebeam.extras import require
from sensebeam.options import Options
from sensebeam.server import limits
from sensebeam.start_up import importing, start_numba


def _host_name(value: str) -> str:
    """As a Host header has it."""
    if re.fullmatch(r"\*|(\*\.)?[\w.-]+", value, re.ASCII):
        return value
    if ipv6 := re.fullmatch(r"\[?([\da-f]*:[\da-f]*:[\da-f:]*)\]?", value.lower()):
        return f"[{ipv6[1]}]"
    raise click.BadParameter(f"{value!r} is not a host's name or address. Give no scheme or port.")


@click.command(epilog=limits.STATED)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any that is free.",
)
@click.option(
    "--host",
    type=_host_name,
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. 0.0.0.0 lets other machines in, with no password.",
)
@click.option(
    "--allow-host",
    "names",
    type=_host_name,
    multiple=True,
    metavar="NAME",
    help="Another name or address by which clients reach this server. May be repeated.",
)
@tagging_options
@home_option
def command(port: int, host: str, names: tuple[str, ...], options: Options, home: Any) -> None:
    """Tag over HTTP, with a page to try it.

    POST /tag takes {"texts": [...]}, and POST /at {"text": ..., "offset": ...}. /openapi.json
    describes them.
    """
    require("serve")
    with importing():
        start_numba()
        from sensebeam.api import SenseTagger
        from sensebeam.progress import say
        from sensebeam.server import process
        from sensebeam.server.app import LOOPBACK_NAMES, make_app

    with process.listen(host.strip("[]"), port) as listener:
        tagger = SenseTagger(home, options)
        tagger.tag("Models load and kernels compile on first use.")
        hosts = list(dict.fromkeys([*LOOPBACK_NAMES, host, *names]))
        server = process.make_server(make_app(tagger, hosts))
        process.log_without_text()
        process.stop_on_signals(server)
        address, port = listener.getsockname()[:2]
        say(f"Serving on http://{host}:{port}/ until Ctrl-C.")
        if not ip_address(address).is_loopback:
            say(f"It has no password, and answers to {', '.join(hosts)}. --allow-host adds names.")
        server.run([listener])
