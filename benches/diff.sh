#!/usr/bin/env bash
# Times `schemagate diff` on two schemas beside a baseline: `diff`, after `jq -S` on both if they are JSON.
# Needs hyperfine, jq and GNU time. Usage: benches/diff.sh OLD NEW (plain or gzip)
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
gzip -dcf "${1:?the old schema}" >"$work/old"
gzip -dcf "${2:?the new schema}" >"$work/new"

cd "$(dirname "$0")/.."
cargo build --quiet --release
cp "${CARGO_TARGET_DIR:-target}/release/schemagate" "$work"
cd "$work"

ours='./schemagate diff old new --output json'
baseline='diff old new'
if jq empty old 2>/dev/null; then
  baseline='jq -S . old >old.sorted; jq -S . new >new.sorted; diff old.sorted new.sorted'
fi
# Both exit with 1 when they find a difference.
hyperfine --ignore-failure --warmup 1 --runs 5 "$ours" "$baseline"
for command in "$ours" "$baseline"; do
  env time --quiet --format "%M KB at the peak: $command" sh -c "$command" >/dev/null || true
done
