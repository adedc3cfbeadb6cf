# Sourced by the scripts in the checkout. `use_venv EXTRAS [REQUIREMENT...]` makes .venv, installs
# the package with those extras unless that is already done, and puts the venv first on PATH.

use_venv() {
    local root extras=$1 extra stamp missing=
    shift
    root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    if [ ! -e "$root/.venv/bin/pip" ]; then
        local python=${PYTHON:-python3}
        if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "sensebeam needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
            exit 1
        fi
        echo "Making $root/.venv" >&2
        "$python" -m venv "$root/.venv"
    fi
    export PATH="$root/.venv/bin:$PATH"

    # Stamps are written last, so an interrupted install runs again. They follow the requirements.
    stamp="$root/.venv/.installed-$(cat "$root/pyproject.toml" <(echo "$root") | cksum | tr ' ' -)"
    for extra in base ${extras//,/ }; do [ -e "$stamp-$extra" ] || missing=yes; done
    if [ -n "$missing" ]; then
        echo "Installing sensebeam${extras:+ with $extras}" >&2
        # Python compiles what is imported, which is a small share of what pip would compile.
        (cd "$root" && python -m pip install --disable-pip-version-check --no-compile \
            -e ".${extras:+[$extras]}" "$@") |
            while read -r first second _; do
                case "$first $second" in
                "Collecting "*) echo "  $second" ;;
                "Installing collected") echo "  unpacking them all" ;;
                esac
            done >&2
        for extra in base ${extras//,/ }; do touch "$stamp-$extra"; done
    fi

    # numba notices a change to a kernel's own file, but not to a kernel that it calls.
    local compiled="$root/.venv/.kernels-current"
    if [ -e "$compiled" ] && [ -n "$(find "$root/sensebeam" -name '*.py' -newer "$compiled")" ]; then
        find "$root/sensebeam" -name '*.nb[ci]' -delete
    fi
    touch "$compiled"
}
