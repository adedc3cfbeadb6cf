# Builds the default pack and the wheel, tries them as a user would, and adds them to a release.
name: release

on:
  release:
    types: [published]
  workflow_dispatch: # all but the upload

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Train and pack
        env:
          SENSEBEAM_HOME: ${{ runner.temp }}/trained
        run: |
          pip wheel --no-deps --wheel-dir dist .
          pip install dist/*.whl
          cd dist
          sensebeam setup
          sensebeam pack sensebeam.pack >sensebeam.pack.sha256
          sensebeam tag "We fished from the muddy bank of the river." >"$RUNNER_TEMP/expected"
      - name: Tag from the pack, in the install for tagging alone
        env:
          SENSEBEAM_HOME: ${{ runner.temp }}/installed
        run: |
          python -m venv "$RUNNER_TEMP/light"
          PATH=$RUNNER_TEMP/light/bin:$PATH
          pip install --no-compile -r requirements-tagging.txt
          pip install --no-compile --no-deps dist/*.whl
          sensebeam setup --from dist/sensebeam.pack
          sensebeam tag "We fished from the muddy bank of the river." >"$RUNNER_TEMP/found"
          diff "$RUNNER_TEMP/expected" "$RUNNER_TEMP/found"
          cp requirements-tagging.txt dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # Apart, so that no installed package runs beside a token that can write.
  upload:
    if: github.event_name == 'release'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: gh release upload "$TAG" dist/* --repo "$GITHUB_REPOSITORY" --clobber
