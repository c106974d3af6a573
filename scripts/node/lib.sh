# shellcheck shell=bash
# Shared by the scripts that read JSON on standard input. Their standard output is their result; the rest is the log.
set -euo pipefail
input=$(cat)
state=/var/lib/kubeadm-aws
manifests=/etc/kubernetes/manifests
config=/etc/kubernetes/kubeadm.yaml
# shellcheck disable=SC2034 # for the scripts that source this
kubelet_certificate=/var/lib/kubelet/pki/kubelet-client-current.pem

field() { jq -r "$@" <<<"$input"; }

fail() {
  echo "$*" >&2
  exit 1
}

# Usage: await SECONDS WHAT COMMAND...
await() {
  local limit=$1 what=$2 end=$((SECONDS + $1))
  shift 2
  until "$@"; do
    ((SECONDS < end)) || fail "Waited $limit s for $what."
    sleep 1
  done
}

# Replaces a file in one step. The kubelet ignores the hidden name that it has until then.
put() {
  local draft=${1%/*}/.${1##*/}.new
  mkdir -p "${1%/*}"
  (umask 077 && cat >"$draft")
  sync "$draft"
  mv "$draft" "$1"
}

# Writes the input's `files`, a map from path to text.
put_files() {
  local path
  while read -r path; do
    # shellcheck disable=SC2016 # jq's variable
    field -j --arg path "$path" '.files[$path]' | put "$path"
  done < <(field '.files // {} | keys[]')
}

# Whether the certificate on standard input is still valid after this many seconds.
lasts() { openssl x509 -noout -checkend "$1" >/dev/null 2>&1; }

port_closed() { [[ -z $(ss -Hltn "sport = :$1") ]]; }

# Starts the Events etcd's pod if the input has one. It runs the same image as kubeadm's etcd.
put_events_manifest() {
  local image
  [[ $(field 'has("eventsPod")') == true ]] || return 0
  image=$(kubeadm config images list --kubernetes-version "$(kubeadm version -o short)" | grep /etcd:)
  # shellcheck disable=SC2016 # jq's variable
  field --arg image "$image" '.eventsPod | .spec.containers[0].image = $image' | put "$manifests/etcd-events.yaml"
}

# Takes the machine back to before kubeadm. The caller has made sure that etcd does not count on it.
reset_node() {
  [[ -e $config ]] || return 0
  systemctl stop kubelet
  # With these, kubeadm would wait for a cluster that may not answer.
  rm -f /etc/kubernetes/{admin,super-admin,kubelet}.conf
  if [[ -d /var/lib/etcd/member ]]; then
    rm -rf "$state/etcd-before-reset"
    mv /var/lib/etcd/member "$state/etcd-before-reset"
  fi
  kubeadm reset --force --skip-phases remove-etcd-member --cri-socket unix:///run/containerd/containerd.sock >&2
  # The next Node gets another pod range, which the old devices would refuse.
  ip link delete cni0 2>/dev/null || true
  ip link delete flannel.1 2>/dev/null || true
  rm -rf /var/lib/etcd/member /var/lib/etcd-events /var/lib/cni/networks /run/flannel/subnet.env
  rm -rf "$config" "$state/renewal"
}

# Runs `kubeadm init` or `kubeadm join` on a clean machine.
run_kubeadm() {
  reset_node
  field -j .config | put "$config"
  put_files
  kubeadm config validate --config "$config" >&2
  put_events_manifest
  systemctl enable --quiet kubelet
  # kubeadm flushes nothing, and makes the member a voter long before it ends. A power cut must not leave empty files.
  while sleep 1 && kill -0 $$; do sync -f /etc/kubernetes; done >/dev/null 2>&1 &
  kubeadm "$@" --config "$config" >&2 || {
    journalctl --unit kubelet --priority info --lines 8 --no-pager --output cat >&2
    fail "kubeadm $1 failed: $(grep -E '^(error|\s+\[ERROR)' "/var/log/kubeadm-aws/$1.log" | tail -n 5)"
  }
  sync -f /etc/kubernetes
}
