#!/bin/bash
# Runs the end-to-end tests in each kind of place where people grade. Needs root.
# `cargo test` itself covers root with namespaces and cgroups.
set -euo pipefail
stage=$(mktemp -d /var/tmp/pansa-tests.XXXXXX)
trap 'rm -rf "$stage"' EXIT
"$(dirname "$0")/stage-tests.sh" "$stage"
cd "$stage"

export PANSA=$stage/pansa INSTA_WORKSPACE_ROOT=$stage
PATH=$stage/rust/bin:/usr/local/bin:/usr/bin:/bin:$PATH
as_user=(setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/nonexistent)
# What does not depend on the sandbox is left to `cargo test`.
confining=(./e2e --quiet misbehaving:: sandbox:: running:: warm::a_warm warm::a_run warm::python warm::a_long blame_falls named_files)
tests=("${confining[@]}" languages:: surroundings:: the_precompiled a_legacy_package)

# Kotlin, Java's searches and the special builds are slow, so they are tried again only in the most restricted place.
echo "== an ordinary user"
"${as_user[@]}" "${tests[@]}" grading:: --skip chromium --skip kotlin

echo "== root, as in Docker"
export PANSA_TEST_CGROUP=null PANSA_TEST_FILES_BY="Landlock and seccomp"
# The next run has the same kind of sandbox, and covers the rest.
./like-docker "${confining[@]}" languages:: --skip kotlin

echo "== an ordinary user without namespaces, as on Ubuntu 24.04"
./like-docker "${as_user[@]}" "${tests[@]}" building:: warm::a_java

echo "== root, as in Docker on a kernel without Landlock"
PANSA_TEST_CLOSED=1 PANSA_TEST_FILES_BY="another user id" ./like-docker --no-landlock "${confining[@]}"
