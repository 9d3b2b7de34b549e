name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write
      id-token: write # the signature's certificate names this workflow, so there is no key to keep
    strategy:
      matrix:
        include:
          - {target: jobs, trial: run /examples}
          - {target: api, trial: run /examples}
          - {target: spark, trial: sql --engine spark "SHOW VIEWS"}
          - {target: gpu, trial: run /examples}
          - {target: mineru, trial: run /examples}
          - {target: airflow, trial: airflow version}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - name: Name the image
        run: |
          version=${GITHUB_REF_NAME#v}
          grep --line-regexp --fixed-strings "version = \"$version\"" pyproject.toml
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/medkg-${{ matrix.target }}:$version" >> "$GITHUB_ENV"
      - name: Make room for CUDA's libraries
        if: matrix.target == 'gpu' || matrix.target == 'mineru'
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /opt/hostedtoolcache
      - uses: docker/setup-buildx-action@v4
      - uses: docker/build-push-action@v7
        with: {context: ., file: images/Dockerfile, target: "${{ matrix.target }}", load: true, tags: trial}
      - name: Try it with a read-only root and no network
        run: |
          docker run --rm --read-only --network none --cap-drop ALL --volume /tmp --volume "$PWD/examples:/examples:ro" \
            --env MEDKG_HOME=/tmp/home --env AIRFLOW_HOME=/tmp/airflow --env SPARK_LOCAL_IP=127.0.0.1 trial ${{ matrix.trial }}
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: push
        uses: docker/build-push-action@v7
        with:
          context: .
          file: images/Dockerfile
          target: ${{ matrix.target }}
          push: true
          tags: ${{ env.IMAGE }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          sbom: true
          provenance: mode=max
      - uses: sigstore/cosign-installer@v4.1.1
      - name: Sign the image, and with it its SBOM and provenance
        env:
          DIGEST: ${{ steps.push.outputs.digest }}
        run: cosign sign --yes "${IMAGE%:*}@$DIGEST"
