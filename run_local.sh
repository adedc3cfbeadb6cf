#!/usr/bin/env bash
# Usage: ./run_local.sh [INPUT...] [tag-corpus's options]
# Sets up whatever is missing, then tags INPUT, or a sample of Gutenberg texts.
set -euo pipefail
source "$(dirname "$0")/.ci/venv.sh"
extras=${1:+documents} # which only the user's own files can need
case " $* " in
*" --frames "* | *[\ =]spacy" "* | *[\ =]scf" "*) extras+=,spacy ;;
esac
use_venv "$extras"
exec python -m sensebeam.cli._run_local "$@"
