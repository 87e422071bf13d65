#!/bin/sh
# usage: redirect.sh OUTPUT WRAPPERS INPUT...
# Joins objects and archives into one object, whose calls go to the __wrap_ functions that the archive WRAPPERS defines.
set -eu
output=$1 wrappers=$2
shift 2
nm --defined-only "$wrappers" | sed -n 's/.* T __wrap_/--wrap=/p' |
    xargs ld --relocatable -o "$output" --whole-archive "$@"
