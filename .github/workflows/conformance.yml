name: conformance

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  suite:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os || 'ubuntu-latest' }}
    timeout-minutes: 45
    outputs:
      jobs: ${{ strategy.job-total }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux, target: native, arguments: --impl onnx --impl onnx-ir --impl onnxruntime }
          - { name: macos, target: native, os: macos-latest }
          - { name: windows, target: native, os: windows-latest }
          - { name: s390x, target: s390x, arguments: --impl onnx --impl onnx-ir }
          - { name: s390x-in-guest, target: s390x, in-guest: true }
          - { name: i386, target: i386 }
          - { name: armhf, target: armhf }
          - { name: aarch64, target: aarch64 }
          - { name: ppc64le, target: ppc64le }
          - { name: s390x-onnx-1.16, target: s390x, arguments: --with onnx==1.16.1, old: true }
          - { name: s390x-onnx-1.19, target: s390x, arguments: --with onnx==1.19.1, old: true }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/run
        with:
          target: ${{ matrix.target }}
          arguments: ${{ matrix.arguments }}
          report: ${{ matrix.name }}.json
          in-guest: ${{ matrix.in-guest == true }}
          fail-on-divergence: ${{ matrix.old != true }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: json-${{ matrix.name }}
          path: ${{ matrix.name }}.json
          if-no-files-found: error

  deep:
    if: ${{ github.event_name == 'schedule' }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/run
        with:
          arguments: --profile deep --seed=${{ github.run_id }}

  project:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/onnx-conformance
          key: project-${{ hashFiles('constraints.txt', 'conformance/targets/*.py', 'conformance/targets/*.cmake') }}
      - run: make lint test

  report:
    needs: suite
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt .
      - uses: actions/download-artifact@v7
        with:
          pattern: json-*
          path: reports
          merge-multiple: true
      - env:
          JOBS: ${{ needs.suite.outputs.jobs }}
        run: .github/merge-reports reports "$JOBS" >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: report.html
