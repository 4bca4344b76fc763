#!/bin/sh
# Runs `gemmwatch run --gate` with the options given, and writes the verdict to gemmwatch.md and
# gemmwatch.xml. It exits with the gate's status. Copy it, with a recipe, into your repository.
set -u

status=0
output=$(gemmwatch run --gate "$@") || status=$?
printf '%s\n' "$output"

run=$(printf '%s\n' "$output" | sed -n '1s/.* as run \([0-9]*\)$/\1/p')
if [ -n "$run" ]; then
    gemmwatch compare --candidate "run:$run" --format markdown >gemmwatch.md
    gemmwatch compare --candidate "run:$run" --format junit >gemmwatch.xml
fi
exit "$status"
