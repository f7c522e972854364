# Fails a pull request whose pass rate is significantly below that of its base branch.
# Each push to main stores the baseline. Save this file as .github/workflows/evals.yml.
name: evals
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
  actions: read
env:
  EVALVET_VERSION: latest
  SUITE: evals/suite.yaml
jobs:
  evals:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable
      - run: go install "github.com/evalvet/evalvet/cmd/evalrun@$EVALVET_VERSION"
      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run_id=$(gh run list --workflow evals.yml --branch "$GITHUB_BASE_REF" --event push --status success --limit 1 --json databaseId --jq '.[0].databaseId')
          gh run download "${run_id:?the base branch has no successful run yet}" --name run --dir "$RUNNER_TEMP/stored"
      # With a minimum of 0, only errored trials fail this step.
      - run: evalrun run --min-pass-rate 0 --out "$RUNNER_TEMP/run" "$SUITE"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      # The regrade gives both sides this branch's criteria, and pays only for those that changed.
      - name: Compare with the baseline
        if: github.event_name == 'pull_request'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          evalrun regrade --reuse --min-pass-rate 0 --out "$RUNNER_TEMP/baseline" "$RUNNER_TEMP/stored" "$SUITE"
          evalrun compare --max-drop 0.02 --format markdown "$RUNNER_TEMP/baseline" "$RUNNER_TEMP/run" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: run
          path: ${{ runner.temp }}/run
          overwrite: true
