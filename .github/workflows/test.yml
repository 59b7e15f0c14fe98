name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: PostgreSQL ${{ matrix.postgres }}
    runs-on: ubuntu-latest
    # Ruby 3.1 is the oracle, and this Debian has it.
    container: debian:12
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        postgres: [debian, "14", "15", "16", "17", "18"]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - if: matrix.postgres == 'debian'
        run: ./dev test
      - if: matrix.postgres != 'debian'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: matrix.postgres != 'debian'
        run: ./dev test --pg ${{ matrix.postgres }}
