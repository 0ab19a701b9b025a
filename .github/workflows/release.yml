# Builds an archive for each platform. A version tag also drafts a release with them.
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
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The binary needs the C library that it was built against, so the oldest image is taken.
          - { runner: ubuntu-22.04, platform: linux-x86_64, binary: weir }
          - { runner: macos-latest, platform: macos-arm64, binary: weir }
          - { runner: windows-latest, platform: windows-x86_64, binary: weir.exe }
    runs-on: ${{ matrix.runner }}
    env:
      CARGO_INCREMENTAL: 0
      BINARY: target/release/${{ matrix.binary }}
      NAME: weir-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile minimal --no-self-update
      - run: cargo +1.100 build --release --locked
      - name: Draw a model
        run: |
          "$BINARY" export tests/data/models/tiny.flow.mlir.zst -o view.json
      - name: Pack
        run: |
          packaging/stage "$BINARY" "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.tar.gz
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
