name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      profile:
        description: How many replications the studies get
        type: choice
        options: [quick, paper, precise]
        default: paper
      replications:
        description: Replications for every study (blank keeps the profile's)
        type: string
      seed:
        description: Seed for every study (blank keeps each notebook's)
        type: string
      parameters:
        description: "More settings, separated by spaces: pareto/coverage.sizes=[[5, 5], [50, 50]] errorfn.seed=3"
        type: string

permissions:
  contents: read

# A newer push to a branch cancels the run of an older one.
concurrency:
  group: ${{ github.event_name == 'workflow_dispatch' && github.run_id || github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.11", cache: pip, cache-dependency-path: constraints.txt}
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq samtools bcftools
      - run: make lint test

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: {python-version: "3.11", cache: pip, cache-dependency-path: constraints.txt}
      - run: make .venv/.dev
      - name: Build the book with its default parameters, and visit every page
        run: make test-site
      - uses: actions/upload-pages-artifact@v4
        with: {path: _build/html}
      - name: Build it with the parameters asked for, and compare
        if: github.event_name == 'workflow_dispatch'
        # Inputs reach the shell as variables, so that they stay text.
        env:
          PROFILE: ${{ inputs.profile }}
          REPLICATIONS: ${{ inputs.replications }}
          SEED: ${{ inputs.seed }}
          PARAMETERS: ${{ inputs.parameters }}
        run: .github/rerun.sh
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'workflow_dispatch'
        with: {name: book-with-your-parameters, path: _build/rerun}

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      pages: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: latest
        name: Only the newest commit of main is published
        env:
          GH_TOKEN: ${{ github.token }}
        run: echo "sha=$(gh api "repos/$GITHUB_REPOSITORY/commits/main" --jq .sha)" >> "$GITHUB_OUTPUT"
      - id: deploy
        if: steps.latest.outputs.sha == github.sha
        uses: actions/deploy-pages@v4
