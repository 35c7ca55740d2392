#!/usr/bin/env bash
# Builds a release in dist/: the command line for each OS/ARCH given, the operator and the webhook for those that are Linux,
# kubectl's completion, the charts, the registrations, an OCI image and checksums. LDFLAGS stamps the version.
set -euo pipefail
cd "$(dirname "$0")/.."

rm -rf dist
mkdir dist
for platform; do
  commands=(shootcare)
  [[ $platform != linux/* ]] || commands+=(gardener-extension-shoot-care gardener-extension-admission-shoot-care)
  for command in "${commands[@]}"; do
    echo "Building $command for $platform" >&2
    CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
      go build -trimpath -ldflags "-s -w $LDFLAGS" -o "dist/$command-${platform/\//-}" "./cmd/$command"
  done
done
go run ./hack/release pack dist
cp example/controller-registration.yaml example/extension.yaml cmd/shootcare/kubectl_complete-shootcare dist/
cd dist
sums=$(sha256sum -- *)
echo "$sums" | tee SHA256SUMS
