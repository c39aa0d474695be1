# Tests the kernels in the simulator, which needs neither a GPU nor ROCm. The runner must be able to
# fetch Wavesmith, so replace any `path` to a checkout of it in the two Cargo.toml files.
name: Test

on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # Waves of 64 lanes, and of 32.
        arch: [gfx942, gfx1100]
    env:
      WAVESMITH_ARCH: ${{ matrix.arch }}
      WAVESMITH_DEVICE: sim:${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install @RUST@ --profile minimal --component rust-src
      - run: cargo +@RUST@ test --workspace
