#!/bin/bash
# Applies deploy/kubernetes to a real API server, which runs no pod, under the strictest pod security.
# It needs etcd, kube-apiserver and kubectl on PATH.
set -euo pipefail
cd "$(dirname "$0")/../.."
manifests=$PWD/deploy/kubernetes
scratch=$(mktemp -d)
started=()
stop() {
    local status=$?
    [ $status = 0 ] || tail -n 5 "$scratch"/*.log
    kill -KILL "${started[@]}" || true
    wait 2>/dev/null
    rm -rf "$scratch"
}
trap stop EXIT
cd "$scratch"

openssl genrsa -out accounts.key 2048 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens.csv
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => (console.log(String(s.address().port)), s.close()))')

# These are Unix sockets in this directory, although etcd wants a port in their names.
etcd --listen-client-urls unix://etcd:0 --advertise-client-urls unix://etcd:0 \
    --listen-peer-urls unix://peer:0 >etcd.log 2>&1 &
started+=($!)
kube-apiserver --etcd-servers unix://etcd:0 --bind-address 127.0.0.1 --secure-port "$port" \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir . \
    --service-cluster-ip-range 10.0.0.0/24 --token-auth-file tokens.csv \
    --service-account-issuer test --service-account-key-file accounts.key \
    --service-account-signing-key-file accounts.key >api.log 2>&1 &
started+=($!)

control() {
    HOME=$scratch timeout 120 kubectl --kubeconfig /dev/null --server "https://127.0.0.1:$port" \
        --certificate-authority apiserver.crt --token "$token" "$@"
}
until control get --raw /readyz >/dev/null 2>&1; do
    kill -0 "${started[0]}"
    kill -0 "${started[1]}"
    [ $SECONDS -lt 180 ]
    sleep 0.5
done
control create namespace gemmwatch
control label namespace gemmwatch pod-security.kubernetes.io/warn=restricted
control apply --validate=strict --warnings-as-errors -k "$manifests"
