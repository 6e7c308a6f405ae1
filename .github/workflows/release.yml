# A version tag drafts a release with an archive for each system. A manual run only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12, so that the binaries ask for no newer glibc than docs/install.md says.
          - runner: ubuntu-24.04
            container: rust:1.95-bookworm
          - runner: ubuntu-24.04-arm
            container: rust:1.95-bookworm
          - runner: macos-15
          - runner: windows-2025
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: ${{ !matrix.container }}
        run: rustup default 1.95
      - name: Install ffmpeg, which the tests make their files with
        run: |
          case "$RUNNER_OS" in
            Linux) apt-get update && apt-get install --yes --no-install-recommends ffmpeg ;;
            macOS) brew install ffmpeg-full && echo "$(brew --prefix ffmpeg-full)/bin" >> "$GITHUB_PATH" ;;
            Windows) choco install ffmpeg --yes --no-progress ;;
          esac
      - run: cargo xtask bundle
      # The song that the cc0 tests need is not in the repository, and the runners have no OpenGL
      # for the editor.
      - name: Test the command, and the plugin in our host
        run: cargo test --release --locked --no-fail-fast --test cli --test hosts -- --skip cc0 --skip 'editor::'
      - run: cargo xtask package
      - name: Install from the archive, score a test tone, and uninstall
        run: |
          mkdir "$RUNNER_TEMP/unpacked"
          cp target/package/songscore-* "$RUNNER_TEMP/unpacked"
          cd "$RUNNER_TEMP/unpacked"
          if [ "$RUNNER_OS" = Linux ]; then tar -xf ./*.tar.gz; else unzip -q ./*.zip; fi
          cd songscore-*/
          ./songscore install
          ./songscore doctor
          ./songscore uninstall
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.runner }}
          path: target/package/songscore-*
          if-no-files-found: error
          compression-level: 0

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        # The pattern finds nothing, and so fails, if the tag is not the version in Cargo.toml.
        run: |
          sha256sum "songscore-${GITHUB_REF_NAME#v}"-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes songscore-* SHA256SUMS
