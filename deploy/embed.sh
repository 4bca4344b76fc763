#!/bin/sh
# Prints C source for a table of the files under a directory. See include/gemmwatch/embedded.h.
# Usage: embed.sh TABLE_NAME DIRECTORY
set -eu

table=$1
cd "$2"
files=$(find . -type f ! -name '.*' | sed 's|^\./||' | LC_ALL=C sort)

echo '#include "gemmwatch/embedded.h"'
number=0
for file in $files; do
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    number=$((number + 1))
done

echo "const EmbeddedFile ${table}[] = {"
number=0
for file in $files; do
    echo "{\"$file\", (const char *)file_$number, sizeof file_$number - 1},"
    number=$((number + 1))
done
echo '{0}};'
