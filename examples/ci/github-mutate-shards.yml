# Mutates the whole module every night, on four machines.
name: mutate
on:
  schedule:
    - cron: "17 2 * * *"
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
      - run: go install "github.com/evalvet/evalvet/cmd/evalvet@$EVALVET_VERSION"
      # Exit code 1 means survivors. The verdict on them is the merge's to give.
      - run: evalvet mutate --all --min-score 80 --shard "$SHARD/$SHARDS" --json "$RUNNER_TEMP/shard-$SHARD.json" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-*.json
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
      - run: go install "github.com/evalvet/evalvet/cmd/evalvet@$EVALVET_VERSION"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: evalvet merge --html mutants.html shards/*.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: mutants
          path: mutants.html
          overwrite: true
