# Copy to .github/workflows/gemmwatch.yml, and gate.sh to ci/gate.sh. The runner needs gemmwatch and
# gh on its PATH. Set the variable GEMMWATCH_URL and the secret GEMMWATCH_TOKEN.
name: gemmwatch

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # A fork's pull request gets no secrets, and its code should not run on your nodes.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    env:
      GEMMWATCH_URL: ${{ vars.GEMMWATCH_URL }}
      GEMMWATCH_TOKEN: ${{ secrets.GEMMWATCH_TOKEN }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 200 # the ancestry puts results in commit order

      # Build your kernels here, and name them with --backend ./libmine.so.
      - name: Measure and judge
        run: ci/gate.sh --suite smoke

      - name: Show the report
        if: always() && hashFiles('gemmwatch.md') != ''
        run: cat gemmwatch.md >> "$GITHUB_STEP_SUMMARY"

      - name: Comment on the pull request
        if: always() && github.event_name == 'pull_request' && hashFiles('gemmwatch.md') != ''
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: >
          gh pr comment "$NUMBER" --body-file gemmwatch.md --edit-last ||
          gh pr comment "$NUMBER" --body-file gemmwatch.md
