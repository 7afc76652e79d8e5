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
  PUBLISH_OPENLY: false # Whether a private repository's dashboard may go on a site that anyone can read.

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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Run
        env:
          LANES: ${{ matrix.lanes }}
          ARCH: ${{ matrix.arch }}
          SHARD: ${{ matrix.shard }}
        # A shard without a report fails, so that "Re-run failed jobs" repeats it. The merge judges the rest.
        run: |
          read -ra lanes <<<"$LANES"
          attest run "$SUITE" "${lanes[@]}" --shard "$SHARD/$SHARDS" --run-id "${GITHUB_SHA::10}-$GITHUB_RUN_NUMBER" \
            --triage --out "shards/shard-$ARCH-$SHARD" || [[ $? == 1 ]]

      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.arch }}-${{ matrix.shard }}
          path: shards/*/report.json # From the wildcard on, the path is kept.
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
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The rules' ages come from git.
          persist-credentials: false

      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true # Each brings its own folder, since a single match would be given none.

      - name: Merge
        run: |
          shopt -s nullglob
          mkdir -p merged annotations
          status=0
          for arch in $ARCHES; do
            shards=(shards/shard-"$arch"-*)
            echo "## $arch" >>"$GITHUB_STEP_SUMMARY"
            if [[ ${#shards[@]} == 0 ]]; then
              echo "No shard has reported." >>"$GITHUB_STEP_SUMMARY"
              echo "::error::No shard of $arch has reported." >"annotations/$arch"
              status=1
              continue
            fi
            attest merge "${shards[@]}" --out "merged/$arch" || status=1
            attest summary "merged/$arch" --markdown >>"$GITHUB_STEP_SUMMARY" || true
            attest summary "merged/$arch" --annotations | sed "s|title=attest%3A |&$arch%3A |" >"annotations/$arch" || true
          done
          # GitHub shows ten errors of a step, so the arches take turns.
          mapfile -t errors < <(paste -d '\n' annotations/* | grep .)
          if ((${#errors[@]} > 10)); then
            errors=("${errors[@]::9}" "::error title=attest%3A There are more::This run's summary lists them by arch.")
          fi
          printf '%s\n' "${errors[@]}"
          exit "$status"

      - name: Fetch the history
        id: history
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        # A failure here must not start a new history. A pull request's artifact of that name must not pass for it.
        run: |
          found=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/artifacts?name=attest-history&per_page=100" --jq '.artifacts[]
            | select(.expired | not)
            | select(.workflow_run | .head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)
            | "\(.created_at) \(.workflow_run.id)"')
          run=$(sort <<<"$found" | tail -n 1 | cut -d ' ' -f 2)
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
        uses: actions/upload-artifact@v7
        with:
          name: attest-history
          path: history.db
          overwrite: true
          retention-days: 30

      - id: site
        if: ${{ !cancelled() && steps.dashboard.outcome == 'success' }}
        uses: actions/upload-pages-artifact@v5
        with:
          name: site-${{ github.run_attempt }}
          path: site
          retention-days: 7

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
      - name: Check who could read the site
        id: readers
        env:
          GH_TOKEN: ${{ github.token }}
        # The dashboard shows kernels' messages and stderr, and even a private repository's site is usually public.
        run: |
          repository_is_private=$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)
          site_is_public=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .public)
          if [[ $repository_is_private == false || $site_is_public == false || $PUBLISH_OPENLY == true ]]; then
            echo "allowed=true" >>"$GITHUB_OUTPUT"
          else
            echo "::notice title=attest%3A Not published::The Pages site is public, and this repository is not. The dashboard is among this run's artifacts."
          fi

      - id: deploy
        if: steps.readers.outputs.allowed == 'true'
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.report.outputs.site }}
