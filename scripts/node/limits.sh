#!/bin/bash
# Sets up the system under the pods, and restarts none of them. Input: {limits, registryFiles?}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

raise_limits() {
  local runtime kernel=/etc/sysctl.d/90-kubeadm-aws-limits.conf
  echo "fs.inotify.max_user_instances = $(field .limits.inotifyInstances)" | put "$kernel" 644
  sysctl -q -p "$kernel"
  # The user's own value wins, as it does at a boot.
  grep -hs '^fs[./]inotify[./]max_user_instances ' /etc/sysctl.d/95-kubeadm-aws-setup.conf | sysctl -q -p - || true
  printf '%s\n' '[Service]' "LimitNOFILE=$(field .limits.openFiles)" |
    put /etc/systemd/system/containerd.service.d/50-kubeadm-aws.conf 644
  systemctl daemon-reload
  if [[ ! -e /etc/kubernetes/kubelet.conf ]]; then
    systemctl restart containerd
  elif runtime=$(pgrep --oldest --ns 1 -x containerd); then
    # After a restart the kubelet can end running pods, etcd among them. So until the next one, new pods get the hard limit.
    prlimit --pid "$runtime" --nofile="$(prlimit --pid "$runtime" --nofile --raw --noheadings --output HARD):"
  fi
}

# runc runs only while a container starts, so its fixes come in. containerd's package would restart containerd.
choose_updates() {
  echo 'Unattended-Upgrade::Package-Blacklist { "containerd"; "kube"; };' | put /etc/apt/apt.conf.d/60kubernetes 644
  put /etc/needrestart/conf.d/kubernetes.conf 644 <<'END'
$nrconf{override_rc}{qr(^(containerd|kubelet))} = 0;
END
}

bound_journal() {
  printf '%s\n' '[Journal]' "SystemMaxUse=$(field .limits.journalMib)M" |
    put /etc/systemd/journald.conf.d/50-kubeadm-aws.conf 644
  systemctl try-restart systemd-journald
}

# The name sorts after that of unattended-upgrades' file, whose 30 s would win over the kubelet's own.
allow_slow_shutdown() {
  printf '%s\n' '[Login]' "InhibitDelayMaxSec=$(field .limits.shutdownSeconds)" |
    put /etc/systemd/logind.conf.d/zz-kubeadm-aws.conf 644
  systemctl try-reload-or-restart systemd-logind
}

enforcer_ended() { ! pgrep --ns 1 --nslist net -x kube-router >/dev/null; }

# kube-router leaves its rules behind, and they would go on blocking the addresses of old pods.
follow_network_policy() {
  local marker=$state/enforces-policies
  if [[ $(field .limits.networkPolicy) == true ]]; then
    put "$marker" </dev/null
  elif [[ -e $marker ]]; then
    # One that goes on running is the user's own, which keeps the same rules.
    (await 60 "kube-router to end" enforcer_ended) || return 0
    remove_policy_rules
    rm "$marker"
  fi
}

# In one transaction, which leaves the rules of kube-proxy and flannel alone.
remove_policy_rules() {
  local rules own='KUBE-(ROUTER|POD-FW|NWPLCY)-'
  rules=$(iptables-save --table filter)
  {
    echo '*filter'
    sed -nE "/^-A (INPUT|FORWARD|OUTPUT) .*(-j $own|comply to network policies)/s/^-A/-D/p" <<<"$rules"
    sed -nE "s/^:($own\S*) .*/-F \1/p" <<<"$rules"
    sed -nE "s/^:($own\S*) .*/-X \1/p" <<<"$rules"
    echo COMMIT
  } | iptables-restore --noflush --wait
}

raise_limits
choose_updates
bound_journal
allow_slow_shutdown
follow_network_policy
bash "${0%/*}/registries.sh" <<<"$input"
