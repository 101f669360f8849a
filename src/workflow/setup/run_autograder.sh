#!/bin/bash
cd "$(dirname "$0")" || exit
[ -d submission ] || cd .. || exit
# On a kernel without Landlock, this is what keeps a solution from the tests.
chmod 700 source submission results
source/pansa check submission -p @PROBLEM@ --feedback student --report gradescope=results/results.json
# A wrong answer is a result like any other.
[ -s results/results.json ]
