name: Publish

on:
  # A trigger cannot read _config.yml, so the first job decides whether this branch is the one.
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}

jobs:
  settings:
    runs-on: ubuntu-latest
    outputs:
      branch: ${{ steps.read.outputs.branch }}
    steps:
      - uses: actions/checkout@v5
      - id: read
        run: echo "branch=$(yq '.repository.branch // "main"' _config.yml)" >> "$GITHUB_OUTPUT"

  build:
    needs: settings
    if: github.ref_name == needs.settings.outputs.branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make site BUILD_FLAGS="-W --keep-going"
      # Binder and Colab open the committed notebooks, which must match the site.
      - run: .venv/bin/coursekit sync --check
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
