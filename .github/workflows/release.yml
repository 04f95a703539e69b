# Builds a binary for each platform, tests it there, and on a version tag publishes them all.
name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  MACOSX_DEPLOYMENT_TARGET: "11.0"
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    container: node:22-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: clippy, rustfmt
      - run: .ci/run

  build:
    name: build ${{ matrix.target }}
    runs-on: ${{ matrix.host }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # napi's toolchain links against glibc 2.17, and zig against musl, whatever the host has.
          - { target: x86_64-unknown-linux-gnu, host: ubuntu-latest, flags: --use-napi-cross }
          - { target: aarch64-unknown-linux-gnu, host: ubuntu-latest, flags: --use-napi-cross }
          - { target: x86_64-unknown-linux-musl, host: ubuntu-latest, flags: --cross-compile }
          - { target: aarch64-unknown-linux-musl, host: ubuntu-latest, flags: --cross-compile }
          - { target: x86_64-apple-darwin, host: macos-latest }
          - { target: aarch64-apple-darwin, host: macos-latest }
          - { target: x86_64-pc-windows-msvc, host: windows-latest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - if: contains(matrix.target, 'musl')
        uses: mlugg/setup-zig@v2
      - if: contains(matrix.target, 'musl')
        uses: taiki-e/install-action@v2
        with:
          tool: cargo-zigbuild
      - run: npm ci --ignore-scripts
      # The gcc of napi's toolchain is too old for the TLS library's C.
      - if: matrix.flags == '--use-napi-cross'
        run: echo TARGET_CC=clang >> "$GITHUB_ENV"
      - run: >-
          npx napi build --release --platform --binary-only --output-dir native
          --target ${{ matrix.target }} ${{ matrix.flags }}
      - if: runner.os == 'Linux'
        run: node scripts/check-binary.mjs native/*.node
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.target }}
          path: native/*.node
          if-no-files-found: error

  test:
    name: test ${{ matrix.platform.target }} on Node ${{ matrix.node }}
    needs: build
    runs-on: ${{ matrix.platform.host }}
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
        platform:
          - { target: x86_64-unknown-linux-gnu, host: ubuntu-latest, image: bookworm }
          - { target: aarch64-unknown-linux-gnu, host: ubuntu-24.04-arm, image: bookworm }
          - { target: x86_64-unknown-linux-musl, host: ubuntu-latest, image: alpine }
          - { target: aarch64-unknown-linux-musl, host: ubuntu-24.04-arm, image: alpine }
          - { target: x86_64-apple-darwin, host: macos-15-intel }
          - { target: aarch64-apple-darwin, host: macos-latest }
          - { target: x86_64-pc-windows-msvc, host: windows-latest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: binary-${{ matrix.platform.target }}
          path: native
      - if: runner.os != 'Linux'
        uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - name: Test with the runner's Chrome
        if: runner.os != 'Linux'
        run: npm ci --ignore-scripts && node scripts/test.mjs --prebuilt
      - name: Test in a container
        if: runner.os == 'Linux'
        run: |
          docker run --rm --init --shm-size 1g --env CI --volume "$PWD:/followspot" --workdir /followspot \
            "node:${{ matrix.node }}-${{ matrix.platform.image }}" sh -ec '
              if command -v apk; then
                apk add chromium font-liberation openssl procps python3
              else
                apt-get update && apt-get install --yes chromium fonts-liberation python3-venv python3.11-doc
              fi
              npm ci --ignore-scripts && node scripts/test.mjs --prebuilt'

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, test]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v5
        with:
          pattern: binary-*
          path: artifacts
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci --ignore-scripts && npm run build:lib
      - name: Make one package for each platform
        run: |
          npm pkg set repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npx napi create-npm-dirs
          npx napi artifacts
      - name: Publish them, then the package that lists them as optional dependencies
        run: |
          npx napi pre-publish --tag-style npm --no-gh-release
          npm pkg delete scripts
          npm publish --access public
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          NPM_CONFIG_PROVENANCE: "true"
