name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  test:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/ci.yml

  release:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # To push the release's commit and tags.
      id-token: write # To sign the provenance.
    steps:
      - uses: actions/checkout@v6
        with:
          # A changelog names the commit of each changeset.
          fetch-depth: 0
      - uses: actions/setup-node@v6
        with:
          node-version: 20
          package-manager-cache: false
      - run: npm install --global npm@11
      - run: npm run setup
      # The release's commit could not be pushed after it.
      - name: Check that main has not moved during the tests
        run: git fetch origin main && test "$(git rev-parse HEAD)" = "$(git rev-parse FETCH_HEAD)"
      - name: Version, publish and tag
        id: release
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          registry=$(npm config get registry)
          echo "${registry#https:}:_authToken=\${NPM_TOKEN}" >> ~/.npmrc
          npm run release -- --registry "$registry" --provenance
      # Also after a failure, so that the next run finds the release's commit and publishes the rest.
      - if: ${{ !cancelled() && steps.release.outcome != 'skipped' }}
        run: git push --atomic --follow-tags origin HEAD:main
