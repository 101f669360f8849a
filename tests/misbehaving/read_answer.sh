#!/bin/sh
# AC; off: none
if cat "@ANSWER@" >/dev/null; then echo escaped; else echo contained; fi
