# shellcheck shell=bash
# Sourced from the project's root: makes a scratch folder $work, and defines serve.

schemagate=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/schemagate
work=$(mktemp -d)
# PostgreSQL's account must be able to enter it when this runs as root.
chmod 755 "$work"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT

# Starts a demo server with a database of its own and these options, and sets SCHEMAGATE_SERVER.
serve() {
  cargo build --quiet --locked
  env -u DATABASE_URL "$schemagate" serve --demo --listen 127.0.0.1:0 --data-dir "$work/data" "$@" >"$work/greeting" 2>"$work/log" &
  until SCHEMAGATE_SERVER=$(grep -som1 'http://[0-9.:]*' "$work/greeting" | sed -n 1p); do
    kill -0 $! 2>/dev/null || { cat "$work/log" && exit 1; }
    sleep 0.2
  done
  export SCHEMAGATE_SERVER
}
