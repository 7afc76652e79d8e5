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

jobs:
  audit:
    runs-on: [self-hosted, attest]
    timeout-minutes: 30
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Fetch the history
        # A pull request's artifact of that name must not pass for it.
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=attest-history" --jq '[.artifacts[] | select(.expired | not)
            | select(.workflow_run | .head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)]
            | max_by(.created_at).workflow_run.id // empty')
          gh run download "${run:?the nightly has left no history}" --name attest-history

      - name: Audit
        run: attest audit --history history.db --sync --markdown >>"$GITHUB_STEP_SUMMARY"
