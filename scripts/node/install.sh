#!/bin/bash
# Makes a fresh machine ready for kubeadm. cloud-init runs it, and prepare.sh runs it again if that did not finish.
# Usage: install.sh ROLE KUBELET_VERSION PACKAGES_URL IMAGE_MIRROR_OR_EMPTY [KUBEADM_VERSION]
# With an empty KUBELET_VERSION it fetches only kubeadm and its images, and leaves alone what runs.
set -euo pipefail
role=$1 kubelet=$2 packages=$3 images=$4 version=${5:-$2}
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

apt=(timeout 600 apt-get -q -o DPkg::Lock::Timeout=300 -o Acquire::Retries=2)

apt_install() {
  # Mends an installation that a power cut interrupted.
  dpkg --force-confold --configure -a || true
  refresh_sources &&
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

repository() { echo "$packages/core:/stable:/v$1/deb/"; }

# Usage: fetch_keys MINOR. Prints its key after those of any later minors, newest first. One key signs them all, but an
# ended minor may keep a copy that has expired. gpgv goes by the first copy, and sqv merges them.
fetch_keys() {
  local later own block='/^-----BEGIN PGP PUBLIC/,/^-----END PGP PUBLIC/p'
  own=$(curl -fsSL --max-time 60 "$(repository "$1")Release.key" | sed -n "$block") || return
  [[ $own ]] || { echo "$(repository "$1")Release.key is not a key." >&2 && return 1; }
  for later in {8..1}; do
    curl -fsL --max-time 10 -w '\n' "$(repository "${1%.*}.$((${1#*.} + later))")Release.key" | sed -n "$block" || true
  done
  echo "$own"
}

# Usage: explain_refusal APT_OUTPUT
explain_refusal() {
  local cause
  case $(grep -F "$packages/" <<<"$1") in
  *EXPKEYSIG* | *'Expired on'* | *'not live'*) cause="its key has expired, and no later minor version there has a renewed one" ;;
  *'Packet v3'* | *'not considered secure'* | *'weak algorithm'* | *'weak digest'*)
    cause="its signature is of an old kind that this system no longer accepts"
    ;;
  *NO_PUBKEY* | *'Missing key'*) cause="it is not signed by the key that it offers" ;;
  *) return ;;
  esac
  echo "apt refuses the repository at $packages: $cause. Set mirrors.packages to one that is signed anew." >&2
}

refresh_sources() {
  local minor key text sources=()
  for minor in $(printf '%s\n' "${version%.*}" "${kubelet%.*}" | sort -u); do
    key=/etc/apt/keyrings/kubernetes-$minor.asc
    text=$(fetch_keys "$minor") || return
    put "$key" <<<"$text"
    chmod 644 "$key"
    sources+=("deb [signed-by=$key] $(repository "$minor") /")
  done
  printf '%s\n' "${sources[@]}" | put /etc/apt/sources.list.d/kubernetes.list
  text=$("${apt[@]}" update --error-on=any 2>&1) && return
  echo "$text" >&2
  explain_refusal "$text"
  return 1
}

software() {
  local wanted=("kubeadm=$version-*")
  [[ ! $kubelet ]] || wanted+=(containerd iptables jq {kubelet,kubectl}"=$kubelet-*")
  retry apt_install "${wanted[@]}"
  retry apt-mark hold kubelet kubeadm kubectl
}

runtime() {
  local pause before
  before=$(cat /etc/containerd/config.toml 2>/dev/null || true)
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
  # Not needlessly, since pods may be running.
  if [[ $before != "$(cat /etc/containerd/config.toml)" || ! -e /etc/kubernetes/kubelet.conf ]]; then
    systemctl restart containerd
  fi
  systemctl start containerd
}

# Half of an installation matches no arguments. The file stays, or cloud-init would install its own version again.
[[ ! -e $marker ]] || { : >"$marker" && sync "$marker"; }
kernel
software
[[ ! $kubelet ]] || runtime
if [[ $role == control-plane ]]; then
  retry timeout 600 kubeadm config images pull --kubernetes-version "$version"
fi
# The marker must not reach the disk before the rest does.
sync -f /
echo "$*" | put "$marker"
