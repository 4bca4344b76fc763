#!/bin/sh
# Checks a backend on this node's real devices. It needs no network, no server and no compiler.
# Usage: hardware-check.sh cuda|rocm|ascend [OUTPUT_DIRECTORY] [OPTION of gemmwatch run]...
set -u
backend=${1:?name the backend: cuda, rocm or ascend}
output=${2:-hardware-check}
shift "$(($# < 2 ? 1 : 2))"
here=$(dirname "$0")
mkdir -p "$output" || exit 2

"$here/gemmwatch" doctor --backend "$backend" >"$output/doctor.txt"
verdict=$?
cat "$output/doctor.txt"
[ "$verdict" != 4 ] || exit 4

count() {
    grep -o "\"check\":\"$2\"" "$output/$1.json" | wc -l
}

measure() {
    name=$1
    shift
    "$here/gemmwatch" run --no-submit --backend "$backend" "$@" \
        >"$output/$name.json" 2>"$output/$name.log" || verdict=1
    [ "$(count "$name" passed)" -gt 0 ] || verdict=1
    echo "$name: $(count "$name" passed) passed, $(count "$name" failed) failed," \
        "$(count "$name" skipped) skipped"
}

measure smoke --suite smoke "$@"
measure every-call --suite "$here/every-call.json" --retune --warm --budget 0.05 "$@"
measure bf16-worst30 --suite bf16-worst30 --retune "$@"
echo "The runs are in $output, with the reason for each failure and skip in its .log."
exit "$verdict"
