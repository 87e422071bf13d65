#!/usr/bin/env bash
# usage: deb.sh BUILD OUTPUT
# Packs a build with the prefix /usr as a .deb in the folder OUTPUT, for the release of Debian or Ubuntu that built it.
set -euo pipefail
umask 022
sources=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..
build=$(realpath "$1") output=$(realpath "$2")

# dpkg-shlibdeps expects this layout.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
tree=$work/debian/siftcu
mkdir -p "$tree/DEBIAN"
touch debian/control

meson install -C "$build" --quiet --strip --destdir "$tree"
gzip -9n "$tree/usr/share/man/man1/siftcu.1"
{
    cat "$sources/LICENSE"
    printf '\nIt contains the CUDA runtime, under the licence of the NVIDIA CUDA Toolkit, and the font DejaVu Sans:\n\n'
    cat /usr/share/doc/fonts-dejavu-core/copyright
} >"$tree/usr/share/doc/siftcu/copyright"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"

linked=$(find "$tree/usr/bin" "$tree/usr/lib" -type f \( -name siftcu -o -name '*.so.*' \) \
    -exec dpkg-shlibdeps --warnings=0 -O {} +)
avdevice=$(pkg-config --modversion libavdevice)
loaded="libavdevice${avdevice%%.*}, libegl1, libgl1"

cat >"$tree/DEBIAN/control" <<END
Package: siftcu
Version: $("$build/siftcu" --version | cut -d ' ' -f 2)
Architecture: $(dpkg --print-architecture)
Maintainer: The siftcu authors
Section: video
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${linked#shlibs:Depends=}, $loaded
Recommends: libheif-plugin-dav1d, libheif-plugin-libde265
Description: real-time SIFT feature tracker, on a CUDA GPU or on the CPU
 Tracks points and surfaces in video, finds the camera's path and steadies
 footage. This has the program and the C library. To use a GPU they need
 NVIDIA's driver, and no CUDA Toolkit.
END
dpkg-deb --root-owner-group --build "$tree" "$output"
