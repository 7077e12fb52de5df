# A plain install on each system that students use. `.ci/run` is the whole check, on Debian.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install ".[native]"
      - run: python .ci/smoke.py
      - run: python -m pip install ".[test]"
      - run: python -m pytest -n auto --dist loadfile tests/engine tests/nn tests/compiler tests/training
        env:
          CI: ""  # so the comparisons with PyTorch, which is not installed, are skipped
