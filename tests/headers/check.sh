#!/bin/sh
# Compiles each check here against its vendor's headers: in the SDKs named as arguments, in the
# usual places, or on the system. Says which it could not find.
set -eu
cd "$(dirname "$0")"

includes_under() {
    for root in "$@"; do
        for directory in "$root/include" "$root/include/aclnn"; do
            [ ! -d "$directory" ] || printf ' -isystem %s' "$directory"
        done
    done
}

# shellcheck disable=SC2086 # one word for each flag
compile() {
    "${CXX:-c++}" -std=c++17 -D__HIP_PLATFORM_AMD__ -Wno-deprecated-declarations -I../../runner $includes "$@"
}

for root in "$@"; do
    [ -d "$root/include" ] || { echo "$root has no include directory" >&2; exit 2; }
done
includes=$(includes_under "$@" "${CUDA_HOME:-/usr/local/cuda}" "${ROCM_PATH:-/opt/rocm}" \
    "${ASCEND_HOME_PATH:-/usr/local/Ascend/ascend-toolkit/latest}" /usr/local/Ascend/driver)

for check in *.cpp; do
    header=$(sed -n 's/^#include <\(.*\)>$/\1/p' "$check" | head -n 1)
    if printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" | compile -E -x c++ - >/dev/null 2>&1; then
        compile -fsyntax-only "$check"
        echo "headers: ${check%.cpp} agrees"
    else
        echo "headers: ${check%.cpp} not checked, for want of $header"
    fi
done
