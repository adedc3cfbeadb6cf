"""What a command leaves unimported."""

import gc
import subprocess
import sys

import pytest

from sensebeam.start_up import importing

SCRIPT = """
import sys
from sensebeam.cli import main
main(sys.argv[1:], standalone_mode=False)
print([name for name in ("apache_beam", "pandas", "scipy.linalg") if name in sys.modules])
import pandas, pyarrow, scipy.linalg
assert isinstance(pyarrow.table({"a": [1]}).to_pandas(), pandas.DataFrame)
"""


def test_tag_imports_no_library_that_it_does_not_use_and_leaves_them_usable(home):
    command = [sys.executable, "-c", SCRIPT, "tag", "A heron.", "--home", home.path]
    output = subprocess.check_output(command, text=True)
    assert "heron%1:05:00::" in output and output.endswith("\n[]\n")


def test_a_package_is_hidden_only_in_the_block_and_only_if_it_is_not_in_use():
    with pytest.raises(ImportError, match="tabnanny"), importing(without=("pytest", "tabnanny")):
        assert __import__("pytest") is pytest and not gc.isenabled()
        __import__("tabnanny")
    assert __import__("tabnanny") and gc.isenabled()
