#!/bin/bash
# Waits for cloud-init, and finishes its work if it failed, was cut off, or ran with settings that have since changed.
# Takes install.sh's arguments.
set -euo pipefail

# Only an upgrade changes the software under a node that has joined.
[[ ! -e /etc/kubernetes/kubelet.conf || -e /var/lib/kubeadm-aws/initializing ]] || exit 0

status=0
timeout 1200 cloud-init status --wait >/dev/null || status=$?
if ((status == 124)); then
  tail -n 30 /var/log/cloud-init-output.log >&2
  echo "cloud-init has not finished after 20 minutes." >&2
  exit 1
fi

bash "${0%/*}/install.sh" "$@" >&2 || {
  # cloud-init exits with 1 when it failed, and with 2 when it only has warnings.
  ((status != 1)) || echo "cloud-init failed too; its log is /var/log/cloud-init-output.log." >&2
  echo "Installing containerd and Kubernetes $2 failed. Check kubernetesVersion and mirrors." >&2
  exit 1
}
