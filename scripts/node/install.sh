#!/bin/bash
# Makes a fresh machine ready for kubeadm. cloud-init runs it, and prepare.sh runs it again if that did not finish.
# Usage: install.sh ROLE KUBERNETES_VERSION PACKAGES_URL IMAGE_MIRROR_OR_EMPTY
set -euo pipefail
role=$1 version=$2 packages=$3 images=$4
repository="$packages/core:/stable:/v${version%.*}/deb/"
marker=/var/lib/kubeadm-aws/installed
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

[[ $(cat "$marker" 2>/dev/null) != "$*" ]] || exit 0

# Mirrors fail now and then, and at first boot the image's own updates hold apt's locks.
retry() {
  local pause
  for pause in 2 4 8 16; do
    "$@" && return
    echo "Trying again in $pause s: $*" >&2
    sleep "$pause"
  done
  "$@"
}

apt_install() {
  local apt=(timeout 600 apt-get -q -o DPkg::Lock::Timeout=300 -o Acquire::Retries=2)
  # Mends an installation that a power cut interrupted.
  dpkg --force-confold --configure -a || true
  "${apt[@]}" update --error-on=any &&
    "${apt[@]}" install -y --no-install-recommends --allow-downgrades --allow-change-held-packages \
      -o Dpkg::Options::=--force-confold "$@"
}

put() {
  mkdir -p "${1%/*}"
  cat >"$1"
}

kernel() {
  printf '%s\n' overlay br_netfilter | put /etc/modules-load.d/kubernetes.conf
  modprobe overlay
  modprobe br_netfilter
  printf '%s = 1\n' net.ipv4.ip_forward net.bridge.bridge-nf-call-ip{,6}tables | put /etc/sysctl.d/90-kubernetes.conf
  sysctl -q -p /etc/sysctl.d/90-kubernetes.conf
  swapoff -a
  [[ ! -f /etc/fstab ]] || sed -i -E '/^[^#].*\sswap\s/s/^/#/' /etc/fstab
  # systemd would give flannel's device a new MAC address after flannel has published the first.
  printf '%s\n' '[Match]' 'OriginalName=flannel*' '[Link]' 'MACAddressPolicy=none' |
    put /etc/systemd/network/10-flannel.link
}

# Security updates stay on, but may neither upgrade nor restart what runs the pods.
updates() {
  echo 'Unattended-Upgrade::Package-Blacklist { "containerd"; "runc"; "kube"; };' |
    put /etc/apt/apt.conf.d/60kubernetes
  put /etc/needrestart/conf.d/kubernetes.conf <<'END'
$nrconf{override_rc}{qr(^(containerd|kubelet))} = 0;
END
}

software() {
  local key=/etc/apt/keyrings/kubernetes.asc
  mkdir -p "${key%/*}"
  retry curl -fsSL --max-time 60 -o "$key" "${repository}Release.key"
  chmod 644 "$key"
  echo "deb [signed-by=$key] $repository /" | put /etc/apt/sources.list.d/kubernetes.list
  retry apt_install containerd conntrack iptables jq {kubelet,kubeadm,kubectl}="$version-*"
  retry apt-mark hold kubelet kubeadm kubectl
}

runtime() {
  local pause
  pause=$(kubeadm config images list --kubernetes-version "$version" | grep /pause:)
  # Version 2 is the one format that containerd 1.7 and 2 both read.
  put /etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$pause"
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/opt/cni/bin"
[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = "/etc/containerd/certs.d"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  SystemdCgroup = true
END
  rm -f /etc/containerd/certs.d/_default/hosts.toml
  if [[ $images ]]; then
    printf '[host."%s"]\n  capabilities = ["pull", "resolve"]\n' "$images" |
      put /etc/containerd/certs.d/_default/hosts.toml
  fi
  systemctl enable --quiet containerd
  systemctl restart containerd
}

kernel
updates
software
runtime
if [[ $role == control-plane ]]; then
  retry timeout 600 kubeadm config images pull --kubernetes-version "$version"
fi
# The marker must not reach the disk before the rest does.
sync -f /
echo "$*" | put "$marker"
