#!/bin/bash
# Waits for cloud-init, and finishes its work if it failed, was cut off, or ran with settings that have since changed.
# Takes install.sh's arguments. Input, in this order: {hostFiles, registryFiles, setup?}.
set -euo pipefail
input=$(cat)

# Only an upgrade changes the software under a node that has joined.
[[ ! -e /etc/kubernetes/kubelet.conf || -e /var/lib/kubeadm-aws/initializing ]] || exit 0

status=0
timeout 1200 cloud-init status --wait >/dev/null || status=$?
if ((status == 124)); then
  tail -n 30 /var/log/cloud-init-output.log >&2
  echo "cloud-init has not finished after 20 minutes." >&2
  exit 1
fi

# A registry of an earlier attempt may be why that failed. registries.sh keeps the same list.
registries=/var/lib/kubeadm-aws/registry-files
mkdir -p "${registries%/*}"
touch "$registries"
xargs -r rm -f <"$registries"
find /etc/containerd/certs.d -mindepth 1 -type d -empty -delete 2>/dev/null || true

# jq is not installed yet.
IFS='"' read -r _ _ _ host_files _ _ _ registry_files _ <<<"$input"
for file in $host_files; do install -D -m 644 <(base64 -d <<<"${file#*,}") "${file%,*}"; done
for file in $registry_files; do
  echo "${file%,*}" >>"$registries"
  install -D -m 600 <(base64 -d <<<"${file#*,}") "${file%,*}"
done

bash "${0%/*}/install.sh" "$@" >&2 || {
  # cloud-init exits with 1 when it failed, and with 2 when it only has warnings.
  ((status != 1)) || echo "cloud-init failed too; its log is /var/log/cloud-init-output.log." >&2
  echo "Installing containerd and Kubernetes $2 failed. Check kubernetesVersion, mirrors and any proxy." >&2
  exit 1
}
if [[ $(jq 'has("setup")' <<<"$input") == true ]]; then bash "${0%/*}/setup.sh" <<<"$input"; fi
