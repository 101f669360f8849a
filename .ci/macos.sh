#!/bin/bash
# Checks that pansa compiles for macOS. conda-forge has that standard library only for some versions of Rust.
set -euo pipefail
cd "$(dirname "$0")/.."
version=1.94.0
tools=$(mktemp -d /var/tmp/pansa-macos.XXXXXX)
trap 'rm -rf "$tools"' EXIT

micromamba create --quiet --yes --prefix "$tools/rust" --channel conda-forge \
    "rust=$version" "rust-std-aarch64-apple-darwin=$version" >/dev/null
RUSTC=$tools/rust/bin/rustc RUSTFLAGS="-D warnings" \
    "$tools/rust/bin/cargo" check --quiet --locked --target aarch64-apple-darwin --target-dir target/macos
