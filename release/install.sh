#!/bin/sh
# Installs schemagate from a release, after checking the archive against its checksum.
#   SCHEMAGATE_RELEASE      the URL of the folder that holds the release's files
#   SCHEMAGATE_INSTALL_DIR  where to put the program [default: ~/.local/bin]
set -eu

fail() {
  echo "error: $1" >&2
  exit 1
}

host_target() {
  case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) fail "there is no build for $(uname -m); use cargo install" ;;
  esac
  case $(uname -s) in
    Linux) echo "$processor-unknown-linux-musl" ;;
    Darwin) echo "$processor-apple-darwin" ;;
    MINGW* | MSYS* | CYGWIN*) echo x86_64-pc-windows-msvc ;;
    *) fail "there is no build for $(uname -s); use cargo install" ;;
  esac
}

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$staging/$1" "$release/$1" ||
    fail "cannot download $release/$1"
}

# One function, called last, so that a script which arrives cut short does nothing.
main() {
  # The copy of this script that a release holds has that release's URL here.
  own_release=
  release=${SCHEMAGATE_RELEASE:-$own_release}
  [ -n "$release" ] || fail "set SCHEMAGATE_RELEASE to the URL of a release's files"
  folder=${SCHEMAGATE_INSTALL_DIR:-$HOME/.local/bin}
  name=schemagate-$(host_target)
  staging=$(mktemp -d)
  trap 'rm -rf "$staging"' EXIT

  download "$name.tar.gz"
  download "$name.tar.gz.sha256"
  verify="shasum -a 256 -c"
  if command -v sha256sum >/dev/null; then verify="sha256sum -c"; fi
  (cd "$staging" && $verify "$name.tar.gz.sha256" >/dev/null 2>&1) ||
    fail "$name.tar.gz does not match its checksum; nothing was installed"

  (cd "$staging" && tar -xzf "$name.tar.gz")
  mkdir -p "$folder"
  mv -f "$staging/$name"/schemagate* "$folder/"
  echo "Installed schemagate in $folder."
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "Add that folder to your PATH." ;;
  esac
}

main
