# A tag such as v0.2.0 builds the archives and the image, and drafts a release with the archives.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        # The oldest Ubuntu that is offered, so that the program runs on older C libraries.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - name: Install the headers that librdkafka needs
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libcurl4-openssl-dev
      - name: Build the archive, the wheel and the jar
        # The Kafka bridge links OpenSSL, which a Mac does not come with.
        run: scripts/package --features "${{ runner.os == 'Linux' && 'full' || 'embed' }}"
      - name: Run the example from the archive
        run: scripts/try-package dist/*.tar.gz
      - name: Name the jar by its platform, whose native library it holds
        run: for jar in dist/*.jar; do mv "$jar" "${jar%.jar}-$(rustc --print host-tuple).jar"; done
      - name: Check that the tag names this version
        run: test "$(target/release/compound --version)" = "compound ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/

  image:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build and push
        env:
          # The repository's settings name the container registry, and may give it a token.
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          TOKEN: ${{ secrets.IMAGE_TOKEN || github.token }}
        run: |
          image="${REGISTRY:?set the variable IMAGE_REGISTRY}/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --tag "$image" .
          docker run --rm "$image" --version
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"

  release:
    needs: [archive, image]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
