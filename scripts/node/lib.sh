# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# Shared by the scripts that read JSON on standard input. Their standard output is their result; the rest is the log.
# components/model/node-scripts.ts has the type of each input.
set -euo pipefail
input=$(cat)
state=/var/lib/kubeadm-aws
manifests=/etc/kubernetes/manifests
# The manifests as they were, while an upgrade is under way.
before_upgrade=$state/manifests-before-upgrade
# The files as they were, while new settings are being tried.
trial=$state/trial
config=/etc/kubernetes/kubeadm.yaml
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
  echo "Waiting for $what." >&2
  until "$@"; do
    ((SECONDS < end)) || fail "Waited $limit s for $what."
    sleep 1
  done
}

# Usage: put FILE [MODE]. Replaces it in one step. The kubelet ignores the hidden name that it has until then.
put() {
  local draft=${1%/*}/.${1##*/}.new
  mkdir -p "${1%/*}"
  (umask 077 && cat >"$draft")
  chmod "${2:-600}" "$draft"
  sync "$draft"
  mv "$draft" "$1"
}

# Usage: put_files FIELD. Writes that field of the input, a map from path to text.
put_files() {
  local path
  while read -r path; do
    # shellcheck disable=SC2016 # jq's variable
    field -j --arg path "$path" ".$1"'[$path]' | put "$path"
  done < <(field ".$1 // {} | keys[]")
}

# Usage: set_aside FOLDER TARGET. Even from another disk, the target is whole or absent.
set_aside() {
  rm -rf "$2.part"
  cp --archive --link "$1" "$2.part" 2>/dev/null || { rm -rf "$2.part" && cp --archive "$1" "$2.part"; }
  sync -f "$2.part"
  mv "$2.part" "$2"
  rm -rf "$1"
}

# Whether the certificate on standard input is still valid after this many seconds.
lasts() { openssl x509 -noout -checkend "$1" >/dev/null 2>&1; }

# Usage: [etcd_port=PORT] ask_etcd PATH [CURL_ARGUMENT...], of this machine's own member.
ask_etcd() {
  local pki=/etc/kubernetes/pki/etcd
  curl -fsS --noproxy '*' --max-time 10 --cacert "$pki/ca.crt" --cert "$pki/healthcheck-client.crt" \
    --key "$pki/healthcheck-client.key" "${@:2}" "https://127.0.0.1:${etcd_port:-2379}/$1"
}

port_closed() { [[ -z $(ss -Hltn "sport = :$1") ]]; }

# Usage: install_software FIELD [SECONDS]. Runs install.sh for the Installation that the input has there.
install_software() {
  local arguments
  mapfile -t arguments < <(field ".$1 | .role, .kubelet, .packages, .images, select(.kubeadm != .kubelet).kubeadm")
  ${2:+timeout "$2"} bash "${0%/*}/install.sh" "${arguments[@]}" >&2
}

# kubeadm flushes nothing, and a power cut must not leave empty files. This goes on until the script ends.
keep_flushing() { while sleep 1 && kill -0 $$; do sync -f /etc/kubernetes; done >/dev/null 2>&1 & }
