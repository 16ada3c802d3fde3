#!/bin/sh
# Installs Chromium for the test of `sluiceway ui`, unless a browser that e2e/support/browser.py can drive is there.
set -eu

if command -v google-chrome >/dev/null || command -v chromium >/dev/null; then
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "The tests need chromium or google-chrome on the PATH. Install one with your package manager." >&2
    exit 1
fi

echo "Installing chromium with apt-get, for the test of the web page"
[ "$(id -u)" -eq 0 ] || set -- sudo
"$@" apt-get update -qq
"$@" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null
