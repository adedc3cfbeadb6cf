import codecs
import os
from typing import Any

import click

from sensebeam.cli.options.common import home_option, overwrite_option
from sensebeam.cli.options.view import count_option, list_option, memory_option, pos_option


@click.command()
@click.argument("folder", metavar="OUTPUT")
@click.option(
    "--output", "-o", "file", required=True, metavar="FILE", help="CSV, or by its name XLSX."
)
@list_option("--words", metavar="WORD,...", help="Default: those with the most doubtful tags.")
@count_option("--limit", "Words to choose, without --words.", 1, default=10)
@count_option("--lines", "Rows a word.", 1, 200, default=20)
@pos_option
@overwrite_option
@memory_option
@home_option
def command(folder: str, file: str, overwrite: bool, memory: int, home: Any, **choice: Any) -> None:
    """Write the tags that are most worth checking, for a spreadsheet.

    Fill the column `correction`, and give the file to `adapt --corrections`.
    """
    from sensebeam.explore.output import open_output
    from sensebeam.explore.review import review
    from sensebeam.explore.tables import write_csv, write_xlsx
    from sensebeam.progress import say
    from sensebeam.resources import storage
    from sensebeam.resources.destinations import check_destination

    with open_output(folder, home.path, memory=memory) as output:
        # An earlier review is not replaced unasked, since it may hold hours of corrections.
        path = check_destination(file, [folder, *output.manifest["input"]["paths"]], overwrite)
        rows = review(output, **choice)
    with storage.creating(path, os.path.dirname(path)) as stream:
        if file.lower().endswith(".xlsx"):
            write_xlsx(rows, stream)
        else:
            stream.write(codecs.BOM_UTF8)  # without it, Excel reads another encoding
            write_csv(rows.to_reader(), stream)
    say(
        f"Wrote {len(rows):,} rows. Under `correction`, put ok, a candidate's number, or none. "
        f"Then run `sensebeam adapt --corrections {file} --output DIR`."
    )
