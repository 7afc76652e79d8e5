# Holds the rules to the nightly's history and to their issues' states.
name: attest audit

on:
  schedule:
    - cron: "43 8 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  actions: read
  issues: read
  pull-requests: read

# It uploads the history too, and must not put back an older one than the nightly's.
concurrency: attest-nightly

jobs:
  audit:
    runs-on: [self-hosted, attest]
    timeout-minutes: 30
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - name: Fetch the history
        # A pull request's artifact of that name must not pass for it.
        run: |
          found=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/artifacts?name=attest-history&per_page=100" --jq '.artifacts[]
            | select(.expired | not)
            | select(.workflow_run | .head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)
            | "\(.created_at) \(.workflow_run.id)"')
          run=$(sort <<<"$found" | tail -n 1 | cut -d ' ' -f 2)
          gh run download "${run:?the nightly has left no history}" --name attest-history

      - name: Keep the history from expiring while the nightly is off
        uses: actions/upload-artifact@v7
        with:
          name: attest-history
          path: history.db
          overwrite: true

      - name: Audit
        run: attest audit --history history.db --sync --markdown >>"$GITHUB_STEP_SUMMARY"
