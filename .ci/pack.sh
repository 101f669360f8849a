#!/bin/bash
# Builds the release archive for TARGET, which must be this machine's, into FOLDER.
set -euo pipefail
target=${1:?usage: pack.sh TARGET FOLDER}
mkdir -p "${2:?usage: pack.sh TARGET FOLDER}/pansa-$target/completions"
folder=$(cd "$2" && pwd)/pansa-$target
cd "$(dirname "$0")/.."

[[ $target != *linux* ]] || export RUSTFLAGS="-C target-feature=+crt-static"
cargo build --profile dist --locked --target "$target"
cp -r "${CARGO_TARGET_DIR:-target}/$target/dist/pansa" README*.md LICENSE-* docs/schemas "$folder"
[[ $target != *linux* || $(ldd "$folder/pansa" 2>&1) != *'=>'* ]]
"$folder/pansa" check -p boj-2342

"$folder/pansa" man >"$folder/pansa.1"
for shell in bash zsh fish; do
    "$folder/pansa" completions "$shell" >"$folder/completions/pansa.$shell"
done
tar -czf "$folder.tar.gz" -C "$folder/.." "pansa-$target"
