#!/bin/sh
# Redraw docs/images/report.png from the examples. Run it in the checkout, with adestream and chromium on PATH.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
adestream extract examples/reports.csv -o "$scratch/report.html"
[ "$(id -u)" = 0 ] && set -- --no-sandbox
chromium "$@" --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
    --user-data-dir="$scratch/profile" --hide-scrollbars --window-size=1280,860 --force-device-scale-factor=1.5 \
    --screenshot=docs/images/report.png "file://$scratch/report.html"
