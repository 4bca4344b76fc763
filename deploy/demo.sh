#!/bin/bash
# What `make run` does once everything is built: serve, load the example, measure, compare.
# Usage: demo.sh BUILD_DIR [gemmwatchd's options]
set -euo pipefail

build=$1
shift
log=$(mktemp)
server=

stop() {
    trap '' INT TERM HUP
    if [ -n "$server" ]; then
        kill -TERM "$server" 2>/dev/null || true
        wait "$server" || true
    fi
    rm -f "$log"
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# The server's messages are shown, and also kept, to learn its address from. tee outlives Ctrl-C.
"$build/gemmwatchd" "$@" 2> >(trap '' INT; exec tee "$log" >&2) &
server=$!
until url=$(sed -n 's/^gemmwatchd: listening on //p' "$log") && [ -n "$url" ]; do
    if ! kill -0 "$server" 2>/dev/null; then
        echo "The server did not start. For other options: make run LISTEN=127.0.0.1:8081 DATA_DIR=DIR" >&2
        exit 4
    fi
    sleep 0.1
done

# Always this server and its token, whichever server the user's environment points to.
export GEMMWATCH_URL=$url
export GEMMWATCH_TOKEN=${GEMMWATCH_ADMIN_TOKEN:-}

"$build/gemmwatch" submit "$(dirname "$0")/example-ck-worst30.json"
echo "Measuring the smoke suite on this CPU"
posted=$("$build/gemmwatch" run --suite smoke --json) ||
    echo "The smoke run did not go cleanly; the server stays up." >&2

smoke=run:$(sed -n 's/^{"id":\([0-9]*\).*/\1/p' <<<"$posted")

printf '\n== bf16 against fp32, measured here just now ==\n\n'
"$build/gemmwatch" compare --suite smoke --baseline "$smoke,op:gemm,dtype:fp32" \
    --candidate "$smoke,dtype:bf16" || true
printf '\n== Composable Kernel against Primus-Turbo, from their published figures ==\n\n'
"$build/gemmwatch" compare --suite bf16-worst30 --candidate key:example-ck-worst30 --baseline reference

cat <<EOF

Dashboard  $url/
API        curl '$url/api/compare?suite=bf16-worst30&format=text'
Ctrl-C stops the server.
EOF
wait "$server"
