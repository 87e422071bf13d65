#!/bin/sh
# Remakes the pictures in this folder from the demo. It needs siftcu, ffmpeg and ImageMagick on the path.
set -eu
pictures=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

# Takes a name and the arguments of track, and keeps the last frame of the recording.
picture() {
    name=$1
    shift
    siftcu track "$@" --video "$name.mp4" --quiet
    ffmpeg -v error -sseof -0.2 -i "$name.mp4" -update 1 "$name.png"
    convert "$name.png" -resize 720x -strip -define jpeg:extent=80kb "$pictures/$name.jpg"
}

# Marks are clearer when they are drawn on a small video than when they are shrunk with a large one.
siftcu stabilise demo --frames 100 --smoothing 0 --keep 1 -o demo.mp4 --quiet
ffmpeg -v error -i demo.mp4 -s 720x404 small.mp4
ffmpeg -v error -i demo.mp4 -vf 'rotate=0.04*sin(n),crop=586:660:356+14*sin(1.3*n):30+9*sin(0.8*n)' -s 360x404 shaky.mp4
printf 'frame,x,y\n0,149,134\n0,111,227\n0,617,263\n' >points.csv

picture watch small.mp4 --max-features 400
picture track small.mp4 --frames 30 --max-features 300 --view keypoints
picture follow small.mp4 --frames 60 --points points.csv --region 506,96,596,96,596,163,506,163
picture solve demo --frames 280 --view scene --focal 1000
picture stabilise shaky.mp4 --frames 56 --view steady --keep 0.7
