#!/bin/bash
# Raises the limits that pods run into. Input: {limits: {openFiles, inotifyInstances}}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
kernel=/etc/sysctl.d/90-kubeadm-aws-limits.conf
unit=/etc/systemd/system/containerd.service.d/50-kubeadm-aws.conf
# The unit's text when containerd was last restarted for it.
applied=$state/containerd-limits
wanted=$(printf '%s\n' '[Service]' "LimitNOFILE=$(field .limits.openFiles)")

up_to_date() { [[ -e $1 && $(<"$1") == "$wanted" ]]; }

echo "fs.inotify.max_user_instances = $(field .limits.inotifyInstances)" | put "$kernel" 644
sysctl -q -p "$kernel"
if up_to_date "$unit" && up_to_date "$applied"; then exit; fi
rm -f "$applied"
put "$unit" 644 <<<"$wanted"
systemctl daemon-reload
# Containers outlive this. Pods that start afterwards inherit the limit.
systemctl restart containerd
put "$applied" <<<"$wanted"
