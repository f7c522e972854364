# Gates every pull request. Copy it to .github/workflows.
name: evalvet
on:
  pull_request:
    # "edited" runs the gate again when the title gets its "!".
    types: [opened, edited, synchronize, reopened]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: evalvet/evalvet@main
        with:
          args: -- -short
