#!/usr/bin/env bash
# Puts the programs that the tests need in bin/tools, unless they are there already.
#
#   hack/tools.sh            etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubectl and helm
#   hack/tools.sh TOOL...    any of those, golangci-lint, promtool, alertmanager, kubelet, containerd,
#                            containerd-shim-runc-v2, ctr or runc
#
# Each comes from the first source that has it: $KUBEBUILDER_ASSETS, conda-forge if micromamba is on the path, or its
# makers' release, checked against the checksum that they publish. For promtool, apt stands in for conda-forge, and
# alertmanager is built from its Go module. containerd's programs and runc come only from $KUBEBUILDER_ASSETS or apt.
#
#   TOOLS_DIR      where to put them
#   TOOLS_MIRROR   take releases from $TOOLS_MIRROR/HOST/PATH in place of https://HOST/PATH, and skip conda-forge
set -euo pipefail

kubernetes=1.34.3
helm=4.2.0
golangci_lint=2.12.2
prometheus=3.5.0
alertmanager=0.28.1
etcd=3.5.21
conda_etcd=3.4.16

die() {
  echo "tools.sh: $*" >&2
  exit 1
}

# describe sets a tool's conda-forge package, the Debian packages that may have it, its Go package, its release, the release's
# checksum file, and its path in the release if that is an archive.
describe() {
  local name
  package= debian= source= release= member=
  case $1 in
  kube-apiserver | kube-controller-manager | kube-scheduler | kubelet | kubectl)
    package=kubernetes-server=$kubernetes
    [[ $1 != kubectl ]] || package=kubernetes-client=$kubernetes
    release=dl.k8s.io/release/v$kubernetes/bin/$os/$arch/$1
    sums=$release.sha256
    ;;
  etcd)
    name=etcd-v$etcd-$os-$arch
    package=etcd=$conda_etcd
    release=github.com/etcd-io/etcd/releases/download/v$etcd/$name.tar.gz
    sums=${release%/*}/SHA256SUMS member=$name/etcd
    ;;
  helm)
    package=kubernetes-helm=$helm
    release=get.helm.sh/helm-v$helm-$os-$arch.tar.gz
    sums=$release.sha256sum member=$os-$arch/helm
    ;;
  golangci-lint)
    name=golangci-lint-$golangci_lint-$os-$arch
    package=golangci-lint=$golangci_lint
    release=github.com/golangci/golangci-lint/releases/download/v$golangci_lint/$name.tar.gz
    sums=${release%/*}/golangci-lint-$golangci_lint-checksums.txt member=$name/golangci-lint
    ;;
  promtool)
    name=prometheus-$prometheus.$os-$arch
    debian="promtool prometheus" # conda-forge's prometheus has only the server.
    release=github.com/prometheus/prometheus/releases/download/v$prometheus/$name.tar.gz
    sums=${release%/*}/sha256sums.txt member=$name/promtool
    ;;
  alertmanager)
    name=alertmanager-$alertmanager.$os-$arch
    # conda-forge has none, and Debian's starts only with its templates in /usr/share.
    source=github.com/prometheus/alertmanager/cmd/alertmanager@v$alertmanager
    release=github.com/prometheus/alertmanager/releases/download/v$alertmanager/$name.tar.gz
    sums=${release%/*}/sha256sums.txt member=$name/alertmanager
    ;;
  containerd | containerd-shim-runc-v2 | ctr) debian=containerd ;;
  runc) debian=runc ;;
  *) die "unknown tool \"$1\"" ;;
  esac
}

from_conda() {
  local prefix=.conda/${package/=/-}
  if [[ ! -x $dir/$prefix/bin/$1 ]]; then
    rm -rf "${dir:?}/$prefix"
    micromamba create --quiet --yes --prefix "$dir/$prefix" --override-channels --channel conda-forge "$package" >&2
  fi
  [[ -x $dir/$prefix/bin/$1 ]] || die "conda-forge's $package has no $1"
  ln -sfn "$prefix/bin/$1" "$dir/$1"
}

# from_debian unpacks a tool from the distribution's package, which needs no root and installs nothing.
from_debian() {
  local package file
  command -v apt-get >/dev/null || return 1
  for package in $debian; do
    [[ -d $scratch/$package ]] ||
      (cd "$scratch" && apt-get download "$package" && dpkg-deb --extract "$package"_*.deb "$package") >/dev/null 2>&1 || continue
    for file in "$scratch/$package"/usr/{sbin,bin}/"$1"; do
      if [[ -x $file ]]; then
        mv -f "$file" "$dir/$1"
        return
      fi
    done
  done
  return 1
}

from_source() {
  GOBIN=$scratch go install -ldflags=-s "$source"
  mv -f "$scratch/$1" "$dir/$1"
}

fetch() {
  local url=${TOOLS_MIRROR:-https:/}/$1
  curl --fail --silent --show-error --location --retry 3 --output "$2" "$url" || die "cannot download $url"
}

from_release() {
  local file=${release##*/} want got
  [[ -n $release ]] || die "apt gave no $1: run apt-get update, or put it in \$KUBEBUILDER_ASSETS"
  [[ $os == linux ]] || die "releases are only set up for Linux: put $1 in \$KUBEBUILDER_ASSETS"
  fetch "$sums" "$scratch/sums"
  fetch "$release" "$scratch/$file"
  # A checksum file has either one bare checksum or a line for each file.
  want=$(awk -v file="$file" 'NF == 1 || $2 == file { print $1; exit }' "$scratch/sums")
  got=$(sha256sum <"$scratch/$file")
  [[ ${got%% *} == "$want" ]] || die "$file has the checksum ${got%% *}, but its makers say ${want:-nothing}"
  [[ -z $member ]] || tar -xzf "$scratch/$file" -C "$scratch" "$member"
  chmod +x "$scratch/${member:-$file}"
  mv -f "$scratch/${member:-$file}" "$dir/$1"
}

provide() {
  describe "$1"
  if [[ -n ${KUBEBUILDER_ASSETS:-} && -x $KUBEBUILDER_ASSETS/$1 ]]; then
    if [[ ! $KUBEBUILDER_ASSETS/$1 -ef $dir/$1 ]]; then
      ln -sfn "$(cd "$KUBEBUILDER_ASSETS" && pwd)/$1" "$dir/$1"
      rm -f "$dir/.$1.pin"
    fi
    return
  fi
  # The pin file makes a change of version take effect.
  if [[ -x $dir/$1 && -f $dir/.$1.pin && $(<"$dir/.$1.pin") == "$package $release" ]]; then
    return
  fi
  echo "Getting $1" >&2
  if [[ -n $package && -z ${TOOLS_MIRROR:-} ]] && command -v micromamba >/dev/null; then
    from_conda "$1"
  elif [[ -n $source && -z ${TOOLS_MIRROR:-} ]]; then
    from_source "$1"
  elif [[ -n $release && -n ${TOOLS_MIRROR:-} ]] || ! from_debian "$1"; then
    from_release "$1"
  fi
  echo "$package $release" >"$dir/.$1.pin"
}

os=$(uname -s | tr '[:upper:]' '[:lower:]')
arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
dir=${TOOLS_DIR:-$(dirname "$0")/../bin/tools}
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
scratch=$(mktemp -d "$dir/.download.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

(($#)) || set -- etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm
for tool; do
  provide "$tool"
done
