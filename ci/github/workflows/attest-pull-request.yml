# The gate: fails a pull request for what it breaks, not for what is already broken on trunk.
# Runs on trunk save the report that pull requests are compared with. If it is gone, the gate runs trunk again.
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
  # What builds or installs the kernel, if anything. Do not make it a step: trunk's run would test the change's build.
  BUILD: ""

jobs:
  gate:
    runs-on: [self-hosted, attest, sm90]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Find the base
        id: base
        if: github.event_name == 'pull_request'
        # HEAD is the pull request merged into trunk. The event's base.sha can be an older commit of trunk.
        run: |
          sha=$(git rev-parse --verify HEAD^1)
          echo "sha=$sha" >>"$GITHUB_OUTPUT"

      - name: Fetch trunk's report
        id: cached
        if: github.event_name == 'pull_request'
        # No older report will do: it would excuse a failure that trunk has fixed since.
        uses: actions/cache/restore@v5
        with:
          path: attest-trunk
          key: attest-trunk-${{ steps.base.outputs.sha }}

      - name: Run trunk
        if: github.event_name == 'pull_request' && steps.cached.outputs.cache-hit != 'true'
        env:
          BASE: ${{ steps.base.outputs.sha }}
        # GitHub drops a cache after 7 idle days, and trunk's own run may not have finished.
        run: |
          mapfile -t words < <(xargs printf '%s\n' <<<"$SUITE $LANES")
          run_trunk() {
            attest run "${words[@]}" --run-id "$BASE" --triage --budget 120 --out attest-trunk || [[ $? == 1 ]]
          }
          git checkout --quiet --force --recurse-submodules --detach "$BASE"
          if ! bash -ec "$BUILD" || ! run_trunk; then
            rm -rf attest-trunk
            echo "::warning title=attest%3A No baseline::Trunk cannot be run, so every red result counts."
          fi
          git checkout --quiet --force --recurse-submodules --detach "$GITHUB_SHA"

      - name: Run
        # Failures and infrastructure are for the next step to weigh.
        run: |
          bash -ec "$BUILD"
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
          BASE: ${{ steps.base.outputs.sha }}
        run: attest audit attest-out --against "$BASE" --fail-on none --markdown >>"$GITHUB_STEP_SUMMARY"

      - name: Keep the report as trunk's
        id: keep
        if: ${{ !cancelled() && github.event_name == 'push' }}
        # What an incomplete run lacks could never be lost.
        run: |
          attest summary attest-out >/dev/null || [[ $? == 1 ]]
          install -D attest-out/report.json attest-trunk/report.json

      - if: ${{ !cancelled() && steps.keep.outcome == 'success' }}
        uses: actions/cache/save@v5
        with:
          path: attest-trunk
          key: attest-trunk-${{ github.sha }}

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: attest-out
          path: attest-out
          overwrite: true
