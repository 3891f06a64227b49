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
        description: "More settings, separated by spaces: pareto/coverage.sizes=[[5,5],[50,50]] errorfn.seed=3"
        type: string
      publish:
        description: Publish this build to Pages (it can always be downloaded from the run)
        type: boolean
        default: true

permissions:
  contents: read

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
      - name: Build the book
        # Inputs reach the shell as variables, so that they stay text.
        env:
          PROFILE: ${{ inputs.profile || 'paper' }}
          REPLICATIONS: ${{ inputs.replications }}
          SEED: ${{ inputs.seed }}
          PARAMETERS: ${{ inputs.parameters }}
        run: |
          read -ra settings <<< "$PARAMETERS"
          options=(--profile "$PROFILE")
          for setting in ${REPLICATIONS:+"replications=$REPLICATIONS"} ${SEED:+"seed=$SEED"} "${settings[@]}"; do
            options+=(-p "$setting")
          done
          .venv/bin/calibayes build "${options[@]}"
      - name: Visit every page
        run: .venv/bin/python -m pytest --numprocesses auto -m site tests/site
      - uses: actions/upload-pages-artifact@v4
        with: {path: _build/html}

  publish:
    if: github.ref == 'refs/heads/main' && (github.event_name == 'push' || inputs.publish)
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
