name: Test and package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm

      - name: Install micromamba, for the shells that Debian lacks
        if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v2

      - name: Prepare Linux
        if: runner.os == 'Linux'
        run: |
          sudo "$(command -v node)" --input-type=module --eval "
            import { installSystemPackages, testPackages } from './build/system-packages.mjs';
            installSystemPackages(testPackages);"
          # Ubuntu withholds from unpackaged programs the namespaces that Chromium's sandbox uses.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Run every test
        if: runner.os == 'Linux'
        run: |
          npm test
          npm run test:slow
          npm run test:faults
          npm run test:packaged
          npm run test:install

      # The tests' own scripts are written for GNU's utilities. Holdfast calls Apple's ps by its path.
      - name: Run every test that needs no X11
        if: runner.os == 'macOS'
        run: |
          brew install coreutils gnu-sed util-linux fish direnv
          sudo mkdir -p /usr/local/bin
          sudo ln -sf "$(brew --prefix)"/opt/{coreutils,gnu-sed}/libexec/gnubin/* /usr/local/bin
          sudo ln -sf "$(brew --prefix)"/{opt/util-linux/bin/setsid,bin/direnv} /usr/local/bin
          npm run check
          npm run test:unit

      - name: Run the checks and the Windows tests
        if: runner.os == 'Windows'
        run: |
          npm run check
          npm run test:windows

      - name: Package
        run: npm run package:installers
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: 'false'

      - name: Start the packaged app
        if: runner.os != 'Linux'
        run: |
          if [ "$RUNNER_OS" = macOS ]; then
            dist/mac*/Holdfast.app/Contents/MacOS/Holdfast --version
          else
            dist/win-unpacked/Holdfast.exe --version
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: holdfast-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.AppImage
            dist/*.deb
            dist/*.dmg
            dist/*.exe
