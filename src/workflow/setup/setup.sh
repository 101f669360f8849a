#!/bin/bash
set -eu
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends @PACKAGES@
source=$(dirname "$0")
[ -e "$source/pansa" ] || source=/autograder/source
chmod +x "$source/pansa"
"$source/pansa" doctor --isolation require
