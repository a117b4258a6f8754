# Copy to .github/workflows/schemas.yml. It checks schemas/ in each pull request, and registers it
# from main. Set these in the repository's settings:
#
#   variables  COMPOUND_GIT_URL, COMPOUND_COMMIT   where compound's source is, and the commit to build
#              COMPOUND_REGISTRY                   the registry's URL
#   secrets    COMPOUND_READ_TOKEN                 a key that may read the subjects
#              COMPOUND_REGISTER_TOKEN             one that may register; keep it in the environment `registry`
name: Schemas

on:
  pull_request:
    paths: ["schemas/**"]
  push:
    branches: [main]
    paths: ["schemas/**"]

permissions:
  contents: read

# Versions must reach the registry in the order in which they were merged.
concurrency: schemas-${{ github.ref }}

jobs:
  schemas:
    runs-on: ubuntu-latest
    environment: ${{ github.event_name == 'push' && 'registry' || '' }}
    env:
      COMPOUND_REGISTRY: ${{ vars.COMPOUND_REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          # An edited mapping may be pinned to schemas that only the history has.
          fetch-depth: 0

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/compound
          key: compound-${{ runner.os }}-${{ runner.arch }}-${{ vars.COMPOUND_COMMIT }}

      - name: Install compound
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.COMPOUND_GIT_URL }}
          COMMIT: ${{ vars.COMPOUND_COMMIT }}
        run: cargo install --locked --git "$URL" --rev "$COMMIT" compound-registry

      # Where the runner cannot reach the registry, say `--against-git` for `--since`. A pull
      # request is checked out as a merge, whose first parent is the target branch.
      - name: Check
        if: github.event_name == 'pull_request'
        env:
          COMPOUND_TOKEN: ${{ secrets.COMPOUND_READ_TOKEN }}
        run: compound check schemas --since HEAD^ --output github --report markdown="$GITHUB_STEP_SUMMARY"

      - name: Register
        if: github.event_name == 'push'
        env:
          COMPOUND_TOKEN: ${{ secrets.COMPOUND_REGISTER_TOKEN }}
        run: compound register schemas
