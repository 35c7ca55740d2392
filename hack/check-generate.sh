#!/usr/bin/env bash
# Fails if `make generate` changes a file. Other uncommitted changes do not matter.
set -euo pipefail
cd "$(dirname "$0")/.."

checksums() {
  # Git also lists files that have been deleted.
  git ls-files -z --cached --others --exclude-standard |
    while IFS= read -r -d '' file; do [[ ! -f $file ]] || printf '%s\0' "$file"; done |
    xargs -0 sha256sum | sort -k2
}

before=$(checksums)
make generate
after=$(checksums)
if ! diff <(echo "$before") <(echo "$after"); then
  echo "These generated files were not current. Commit what make generate has written." >&2
  exit 1
fi
