# Runs an eval suite on four machines.
name: evals
on:
  workflow_dispatch:
permissions:
  contents: read
env:
  EVALVET_VERSION: latest
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: go install "github.com/evalvet/evalvet/cmd/evalrun@$EVALVET_VERSION"
      # Exit codes 1 and 3 mean failed and errored trials. The verdict is the merge's to give.
      - run: evalrun run --shard "$SHARD/$SHARDS" --out "$RUNNER_TEMP/shard" evals/suite.yaml || case $? in 1 | 3) ;; *) exit 2 ;; esac
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
          overwrite: true
  merge:
    needs: shard
    # A skipped job would count as passed. This one runs, and refuses a missing shard.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: go install "github.com/evalvet/evalvet/cmd/evalrun@$EVALVET_VERSION"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - run: evalrun merge --out merged shards/*
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: run
          path: merged
          overwrite: true
