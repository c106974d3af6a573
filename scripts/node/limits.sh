#!/bin/bash
# Raises the limits that pods run into. Input: {limits: {openFiles, inotifyInstances}}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
kernel=/etc/sysctl.d/90-kubeadm-aws-limits.conf

echo "fs.inotify.max_user_instances = $(field .limits.inotifyInstances)" | put "$kernel" 644
sysctl -q -p "$kernel"
printf '%s\n' '[Service]' "LimitNOFILE=$(field .limits.openFiles)" |
  put /etc/systemd/system/containerd.service.d/50-kubeadm-aws.conf 644
systemctl daemon-reload
if [[ ! -e /etc/kubernetes/kubelet.conf ]]; then
  systemctl restart containerd
elif runtime=$(pgrep --oldest --ns 1 -x containerd); then
  # After a restart the kubelet can end running pods, etcd among them. So until the next one, new pods get the hard limit.
  prlimit --pid "$runtime" --nofile="$(prlimit --pid "$runtime" --nofile --raw --noheadings --output HARD):"
fi
