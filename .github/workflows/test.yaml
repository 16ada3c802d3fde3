name: Test and publish

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.ref_type != 'tag' }}

jobs:
  test:
    name: make test
    runs-on: ubuntu-24.04 # It comes with Google Chrome, docker, kind, kubectl, helm and yq.
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test

  kind:
    name: make e2e-kind
    # It needs the 4 CPUs of a public repository's runner. A private one's has 2.
    if: ${{ !github.event.repository.private }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make e2e-kind

  publish:
    name: Publish the image and the chart
    needs: [test, kind]
    if: ${{ github.ref_type == 'tag' && !cancelled() && needs.test.result == 'success' && needs.kind.result != 'failure' && needs.kind.result != 'cancelled' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
    defaults:
      run:
        shell: bash
    env:
      REGISTRY: ${{ vars.REGISTRY }} # host and path, such as registry.example.com/team
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check the tag and the registry
        run: |
          version=$(yq .version charts/sluiceway/Chart.yaml)
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "::error::The chart is at $version, so the tag must be v$version"; exit 1; }
          [ -n "$REGISTRY" ] || { echo "::error::Set the repository variable REGISTRY"; exit 1; }
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - name: Log in
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Publish the image
        run: |
          docker build --tag "$REGISTRY/sluiceway:$VERSION" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --read-only "$REGISTRY/sluiceway:$VERSION" --version
          docker push "$REGISTRY/sluiceway:$VERSION"
      - name: Publish the chart, with that image as its default
        run: |
          yq --inplace '.image.repository = strenv(REGISTRY) + "/sluiceway"' charts/sluiceway/values.yaml
          helm package charts/sluiceway --destination dist
          helm push "dist/sluiceway-$VERSION.tgz" "oci://$REGISTRY/charts"
