#!/usr/bin/env bash
# Fails if `make generate` changes a file. Other uncommitted changes do not matter.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() {
  git ls-files -z --cached --others --exclude-standard | xargs -0 sha256sum 2>/dev/null | sort -k2 || true
}

before=$(checksums)
make generate
if ! diff <(echo "$before") <(checksums); then
  echo "These generated files were not current. Commit what make generate has written." >&2
  exit 1
fi
