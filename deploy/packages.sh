#!/bin/sh
# Installs what is missing for the purposes named: build, run, test, lint, headers.
# It looks for the thing itself, not for its package, so one installed another way is left alone.
set -eu

has_program() {
    command -v "$1" >/dev/null 2>&1
}

has_library() {
    has_program pkg-config && pkg-config --exists "$1"
}

has_header() {
    has_program "${CC:-cc}" && echo "#include <$1>" | "${CC:-cc}" -E - >/dev/null 2>&1
}

has_postgres() {
    for initdb in "${GEMMWATCH_POSTGRES_BIN:-/nonexistent}/initdb" \
        /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb; do
        [ -x "$initdb" ] && return 0
    done
    has_program initdb
}

has_browser() {
    [ -n "${CHROMIUM:-}" ] || has_program chromium || has_program chromium-browser ||
        has_program google-chrome
}

missing=
need() {
    package=$1
    shift
    "$@" || missing="$missing $package"
}

# A vendor's header, which only some releases package.
want() {
    [ -e "/usr/include/$2" ] || [ -e "${ROCM_PATH:-/opt/rocm}/include/$2" ] ||
        ! apt-cache show "$1" 2>/dev/null | grep -q . || missing="$missing $1"
}

for purpose in "$@"; do
    case $purpose in
    build)
        need gcc has_program "${CC:-cc}"
        need libc6-dev has_header stdio.h
        need pkg-config has_program pkg-config
        need libglib2.0-dev has_library glib-2.0
        need libcjson-dev has_library libcjson
        need libcsv-dev has_header csv.h
        need zlib1g-dev has_library zlib
        need libmicrohttpd-dev has_library libmicrohttpd
        need libpq-dev has_library libpq
        need libcurl4-openssl-dev has_library libcurl
        need libjemalloc-dev has_library jemalloc
        need libopenblas-dev has_library openblas
        need libopenmpi-dev has_library ompi-c
        ;;
    run)
        need postgresql has_postgres
        need openmpi-bin has_program mpirun
        ;;
    test)
        need git has_program git
        need nodejs has_program node
        need npm has_program npm
        need chromium has_browser
        ;;
    lint)
        need nodejs has_program node
        need npm has_program npm
        need clang-format has_program clang-format
        need clang-tidy has_program clang-tidy
        need shellcheck has_program shellcheck
        ;;
    headers)
        need g++ has_program "${CXX:-c++}"
        want libamdhip64-dev hip/hip_runtime_api.h
        want librocm-smi-dev rocm_smi/rocm_smi.h
        want librccl-dev rccl/rccl.h
        ;;
    *)
        echo "usage: $0 [build] [run] [test] [lint] [headers]" >&2
        exit 2
        ;;
    esac
done

[ -n "$missing" ] || exit 0

if ! has_program apt-get; then
    echo "These are missing, by their Debian names; install your system's equivalents:$missing" >&2
    exit 4
fi
as_root=
if [ "$(id -u)" != 0 ]; then
    if ! has_program sudo; then
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        exit 4
    fi
    as_root=sudo
fi

echo "Installing the missing packages:$missing" >&2
# One unreachable source fails the update, although the others may have all that is needed.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 $missing >/dev/null
