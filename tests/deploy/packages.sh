#!/bin/bash
# Checks the Debian packages without installing them. Usage: packages.sh PACKAGE_DIR
set -euo pipefail
cd "$(dirname "$0")/../.."
packages=("$1"/gemmwatch-{server,runner}_*.deb)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

lintian --allow-root --fail-on error,warning "${packages[@]}"
if dpkg-deb --field "${packages[1]}" Depends Recommends | grep -E 'postgres|libpq'; then
    echo "The runner must not need PostgreSQL." >&2
    exit 1
fi

# Each refuses to overwrite the other's files, as dpkg would.
for package in "${packages[@]}"; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-old-files -C "$scratch"
done
GEMMWATCH_INSTALLED=$scratch/usr node --test --test-reporter=spec tests/cli/install.test.js
