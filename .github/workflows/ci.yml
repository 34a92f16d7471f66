name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: npm run ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 35
    strategy:
      fail-fast: false
      matrix:
        script: [test, 'test:services', 'test:soak']
    steps:
      - uses: actions/checkout@v6
        with:
          # The test of a rollback builds the first release from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          package-manager-cache: false
      # The tests have run only with npm 11, and Node 20 brings npm 10.
      - run: npm install --global npm@11
      # The test rig installs MongoDB and the other servers with it.
      - uses: mamba-org/setup-micromamba@v2
      - if: matrix.script == 'test:services'
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends pgbouncer kcat
      - run: npm run ${{ matrix.script }}
        env:
          CHROMIUM: /usr/bin/google-chrome
