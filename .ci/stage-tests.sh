#!/bin/bash
# Copies pansa, its end-to-end tests and a Rust toolchain to FOLDER, where any user can run them.
set -euo pipefail
folder=${1:?usage: stage-tests.sh FOLDER}
cd "$(dirname "$0")/.."

built=$(cargo test --test e2e --no-run --message-format=json | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
cp "$(grep '/pansa$' <<<"$built")" "$folder/pansa"
cp "$(grep '/e2e-[0-9a-f]*$' <<<"$built")" "$folder/e2e"
gcc -O -Wall -Wextra -Werror -o "$folder/like-docker" .ci/like-docker.c

sysroot=$(rustc --print sysroot)
mkdir "$folder/rust"
[[ $sysroot == /usr ]] || cp -r "$sysroot"/{bin,lib} "$folder/rust"
chmod -R a+rX "$folder"
