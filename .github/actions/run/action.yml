name: ONNX tensor byte conformance
description: Runs onnx-conformance, by default on big-endian s390x under QEMU. Needs no Docker.

inputs:
  target:
    description: Targets, separated by spaces. Any but native needs a Linux runner.
    default: s390x
  arguments:
    description: More arguments for `onnx-conformance run`, quoted as in a shell.
    default: ""
  compare:
    description: A Python command, such as `python -m pytest`, to compare in place of the suite.
    default: ""
  report:
    description: Where to write the JSON report.
    default: onnx-conformance.json
  in-guest:
    description: Run the whole of pytest inside the target.
    default: "false"
  fail-on-divergence:
    description: If false, only a run that reaches no verdict fails.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUTS: ${{ toJSON(inputs) }}
      run: 'bash "$GITHUB_ACTION_PATH/step" install'
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.install.outputs.key }}
    - id: run
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUTS: ${{ toJSON(inputs) }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: 'bash "$GITHUB_ACTION_PATH/step" run'
    # A run that diverges has built its environments all the same.
    - if: ${{ !cancelled() && steps.run.outputs.built == 'true' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.install.outputs.key }}
