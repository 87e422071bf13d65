#!/bin/sh
# Tracks each video in a list, one at a time on each GPU of this host. A second run does only what is left.
set -eu
grep -qaP '\x00' "$1" || { echo "$1: each name must end in a zero byte, as with -print0" >&2; exit 2; }
gpus=$(siftcu devices | grep -c '^cuda [0-9]') || { siftcu devices >&2; exit 1; }
# shellcheck disable=SC1083,SC2016 # the braces and the sum are for parallel
parallel --null --arg-file "$1" --jobs "$gpus" --joblog "$1.log" --resume-failed \
    siftcu track {} --tracks {}.npy --backend cuda --device '$(({%} - 1))' --quiet
