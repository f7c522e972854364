name: evalvet
description: Gate a pull request with evalvet's linter, its guards, the affected tests and its mutation gate. Needs Go and a checkout with fetch-depth 0.
inputs:
  base:
    description: The revision to compare with. By default, the pull request's base branch.
    default: ""
  title:
    description: The title that a squash merge will give the commit.
    default: ${{ github.event.pull_request.title }}
  args:
    description: More arguments for evalvet gate, separated by spaces or lines and never expanded, such as "--min-score 80 -- -short".
    default: ""
  working-directory:
    description: The directory to run in.
    default: .
  cache:
    description: Whether to restore and save the results of earlier runs, so that only what changed is tested again.
    default: "true"
runs:
  using: composite
  steps:
    # A key is never overwritten, so each run saves under its own and restores the latest.
    - if: inputs.cache == 'true'
      uses: actions/cache/restore@v6
      id: cache
      with:
        path: ${{ runner.temp }}/evalvet-cache
        key: evalvet-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          evalvet-${{ runner.os }}-${{ runner.arch }}-${{ github.job }}-${{ strategy.job-index }}-
          evalvet-${{ runner.os }}-${{ runner.arch }}-
    # Inputs reach the shell as variables, so that a title is never run as code.
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        EVALVET_BASE: ${{ inputs.base }}
        EVALVET_TITLE: ${{ inputs.title }}
        EVALVET_ARGS: ${{ inputs.args }}
        EVALVET_CACHE: ${{ runner.temp }}/evalvet-cache
      run: |
        set -f
        # The first push of a branch has a base of zeros.
        [[ $EVALVET_BASE =~ ^0{40,64}$ ]] && EVALVET_BASE=
        # shellcheck disable=SC2086
        "$GITHUB_ACTION_PATH/scripts/evalvet" gate "--base=$EVALVET_BASE" "--title=$EVALVET_TITLE" $EVALVET_ARGS
    # A run that fails or is canceled is the likeliest to be repeated, so it saves too.
    - if: always() && steps.cache.outputs.cache-primary-key != ''
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/evalvet-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
