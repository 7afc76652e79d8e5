# The gate: fails a pull request for what it breaks, not for what is already broken on trunk.
# Runs on trunk save the report that pull requests are compared with.
# The runner needs attest on PATH, such as from `pip install` of its wheel beside your torch.
# A pull request runs its own code on your runners: in a public repository, require approval for all forks' runs.
name: attest pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: attest-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  SUITE: pr
  LANES: --backend python:my_kernel.py:sdpa --device cuda

jobs:
  gate:
    runs-on: [self-hosted, attest, sm90]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Fetch trunk's report
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: attest-trunk
          key: attest-trunk-${{ github.event.pull_request.base.sha }}
          restore-keys: attest-trunk-

      - name: Run
        # Failures and infrastructure are for the next step to weigh.
        run: |
          mapfile -t words < <(xargs printf '%s\n' <<<"$SUITE $LANES")
          attest run "${words[@]}" --run-id "$GITHUB_SHA" --triage --budget 120 --out attest-out ||
            [[ $? == [13] ]]

      - name: Judge
        run: |
          attest summary attest-out --markdown >>"$GITHUB_STEP_SUMMARY" || true
          if [[ -e attest-trunk/report.json ]]; then
            diff=(attest diff attest-trunk attest-out --fail-on "new,lost,unexpected_pass")
            "${diff[@]}" --markdown >>"$GITHUB_STEP_SUMMARY" || true
            "${diff[@]}" --annotations
          else
            attest summary attest-out --annotations
          fi

      - name: Show what the rules give up
        if: ${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('expectations/**') != '' }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: attest audit attest-out --against "$BASE" --fail-on none --markdown >>"$GITHUB_STEP_SUMMARY"

      - name: Keep the report as trunk's
        id: keep
        if: ${{ !cancelled() && github.event_name == 'push' }}
        # What an incomplete run lacks could never be lost.
        run: |
          attest summary attest-out >/dev/null || [[ $? == 1 ]]
          install -D attest-out/report.json attest-trunk/report.json

      - if: ${{ !cancelled() && steps.keep.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: attest-trunk
          key: attest-trunk-${{ github.sha }}

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: attest-out
          path: attest-out
          overwrite: true
