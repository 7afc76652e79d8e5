# Every arch in shards, merged, added to the history, and published on GitHub Pages.
name: attest nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two at once would each add to their own copy of the history.
concurrency: attest-nightly

env:
  SUITE: nightly
  ARCHES: sm80 sm90 gfx942 # As in the matrix.
  SHARDS: 3 # Likewise.
  EXPECTED: torch-cuda-flash/sm80 torch-cuda-flash/sm90 torch-rocm-flash/gfx942 # Missing until they first report.

jobs:
  shard:
    strategy:
      fail-fast: false
      matrix:
        arch: [sm80, sm90, gfx942]
        shard: [1, 2, 3]
        include:
          - arch: sm80
            lanes: --backend torch-cuda-flash --backend torch-cuda-efficient
          - arch: sm90
            lanes: --backend torch-cuda-flash --backend torch-cuda-efficient --backend torch-cuda-cudnn
          - arch: gfx942
            lanes: --backend torch-rocm-flash --backend torch-rocm-efficient
    runs-on: [self-hosted, attest, "${{ matrix.arch }}"]
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Run
        env:
          LANES: ${{ matrix.lanes }}
          SHARD: ${{ matrix.shard }}
        # A shard without a report fails, so that "Re-run failed jobs" repeats it. The merge judges the rest.
        run: |
          read -ra lanes <<<"$LANES"
          attest run "$SUITE" "${lanes[@]}" --shard "$SHARD/$SHARDS" --run-id "${GITHUB_SHA::10}-$GITHUB_RUN_NUMBER" \
            --triage --out attest-out || [[ $? == 1 ]]

      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.arch }}-${{ matrix.shard }}
          path: attest-out/report.json
          overwrite: true

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, attest]
    timeout-minutes: 30
    permissions:
      contents: read
      actions: read
    outputs:
      site: ${{ steps.site.outcome == 'success' && format('site-{0}', github.run_attempt) || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The rules' ages come from git.
          persist-credentials: false

      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards

      - name: Merge
        run: |
          shopt -s nullglob
          mkdir -p merged
          status=0
          for arch in $ARCHES; do
            shards=(shards/shard-"$arch"-*)
            echo "## $arch" >>"$GITHUB_STEP_SUMMARY"
            if [[ ${#shards[@]} == 0 ]]; then
              echo "No shard has reported." >>"$GITHUB_STEP_SUMMARY"
              echo "::error::No shard of $arch has reported."
              status=1
              continue
            fi
            attest merge "${shards[@]}" --out "merged/$arch" || status=1
            attest summary "merged/$arch" --markdown >>"$GITHUB_STEP_SUMMARY" || true
            attest summary "merged/$arch" --annotations || true
          done
          exit "$status"

      - name: Fetch the history
        id: history
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        # A failure here must not start a new history. A pull request's artifact of that name must not pass for it.
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=attest-history" --jq '[.artifacts[] | select(.expired | not)
            | select(.workflow_run | .head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)]
            | max_by(.created_at).workflow_run.id // empty')
          [[ -z $run ]] || gh run download "$run" --name attest-history

      - name: Build the dashboard
        id: dashboard
        if: ${{ !cancelled() && steps.history.outcome == 'success' }}
        run: |
          shopt -s nullglob
          expected=()
          for lane in $EXPECTED; do expected+=(--expect-lane "$lane"); done
          attest dashboard merged/* --history history.db --live "${expected[@]}" --out site

      - if: ${{ !cancelled() && steps.dashboard.outcome == 'success' }}
        uses: actions/upload-artifact@v4
        with:
          name: attest-history
          path: history.db
          overwrite: true
          retention-days: 30

      - id: site
        if: ${{ !cancelled() && steps.dashboard.outcome == 'success' }}
        uses: actions/upload-pages-artifact@v3
        with:
          name: site-${{ github.run_attempt }}
          path: site

  publish:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.site != '' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
        with:
          artifact_name: ${{ needs.report.outputs.site }}
