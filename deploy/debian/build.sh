#!/bin/sh
# Builds the packages from a copy of the tree, and leaves them in OUTPUT_DIR.
# Usage, from the top of the tree: build.sh OUTPUT_DIR
set -eu
mkdir -p "$1"
output=$(cd "$1" && pwd)
version=$(sed -n 's/^#define GEMMWATCH_VERSION "\(.*\)"$/\1/p' include/gemmwatch/core.h)
maintainer=$(sed -n 's/^Maintainer: //p' deploy/debian/control)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/gemmwatch"
tar -c --exclude=node_modules Makefile deploy docs include migrations runner server static tests |
    tar -x -C "$scratch/gemmwatch"
cp -r deploy/debian "$scratch/gemmwatch"
for licence in LICENSE static/vendor/*/LICENSE*; do
    [ "$licence" = LICENSE ] || printf '\nThe dashboard includes %s:\n\n' "$(basename "${licence%/*}")"
    if grep -q 'Apache License' "$licence"; then
        grep '^ *Copyright [0-9]' "$licence" || true
        echo 'It is under the Apache License, version 2.0: /usr/share/common-licenses/Apache-2.0'
    else
        cat "$licence"
    fi
done >"$scratch/gemmwatch/debian/copyright"
cat >"$scratch/gemmwatch/debian/changelog" <<END
gemmwatch (${DEB_VERSION:-$version}) unstable; urgency=medium

  * Build of gemmwatch $version.

 -- $maintainer  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

# The calling make's variables, such as BUILD and PREFIX, are not for this build.
cd "$scratch/gemmwatch"
if ! env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign >../log 2>&1; then
    cat ../log >&2
    exit 1
fi
rm -f "$output"/gemmwatch-*.deb
cp ../*.deb "$output"
printf 'Built %s\n' "$output"/*.deb
