#!/bin/bash
# Installs pansa from a git URL and from its package, and judges with each from another folder.
set -euo pipefail
cd "$(dirname "$0")/.."
stage=$(mktemp -d /var/tmp/pansa-install.XXXXXX)
trap 'rm -rf "$stage"' EXIT

# With the dependencies that the tests have built.
install=(cargo install --quiet --locked --debug --target-dir "$PWD/target")
# A repository of its own, since a checkout may be shallow.
mkdir "$stage/repository"
tar --exclude=./.git --exclude=./target -cf - . | tar --no-same-owner -xf - -C "$stage/repository"
git=(git -C "$stage/repository" -c user.name=ci -c user.email=ci@localhost -c commit.gpgsign=false)
"${git[@]}" init --quiet
"${git[@]}" add --all
"${git[@]}" commit --quiet --message "Install from here"
"${install[@]}" --root "$stage/git" --git "file://$stage/repository"
cargo package --quiet --no-verify --allow-dirty --target-dir "$stage"
tar -xzf "$stage"/package/pansa-*.crate -C "$stage"
"${install[@]}" --root "$stage/crate" --path "$stage"/pansa-*/

cp problems/boj-2342/solutions/reference.rs "$stage/2342.rs"
rm -rf "$stage/repository" "$stage"/pansa-*/
cd "$stage"
for way in git crate; do
    export PANSA_CACHE_DIR=$stage/cache-$way
    "$way/bin/pansa" check 2342.rs
    "$way/bin/pansa" check -p 2494
    "$way/bin/pansa" new "new-$way"
    "$way/bin/pansa" verify "new-$way"
done
