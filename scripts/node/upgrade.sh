#!/bin/bash
# Upgrades a control plane. Each stop of its API server costs the load balancers' delay, so etcd, the other static pods
# and the kubelet all change during one stop. What does not then work is taken back.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
settings=/etc/kubernetes/upgrade.yaml
command=$(field .command)

# Usage: older A B, where each is an image or a version.
older() { [[ ${1##*:} != "${2##*:}" ]] && printf '%s\n' "${1##*:}" "${2##*:}" | sort -VC; }

# Usage: minor_of IMAGE_OR_VERSION, such as 3.6.
minor_of() { cut -d . -f 1,2 <<<"${1##*:}"; }

kubelet_version() { kubelet --version | sed 's/.* v//'; }

# `kubeadm upgrade` knows of no Events etcd.
write_etcd() {
  local events=$manifests/etcd-events.yaml text quota
  if [[ -e $events ]]; then
    text=$(jq --arg image "$(etcd_image)" '.spec.containers[0].image = $image' "$events")
    put "$events" <<<"$text"
  fi
  kubeadm init phase etcd local --config "$before_upgrade/config" >&2
  # That of a full etcd may have been raised since this machine was last configured.
  if quota=$(grep -e --quota-backend-bytes= "$before_upgrade/etcd.yaml"); then
    text=$(sed -e /--quota-backend-bytes=/d -e "s|^    - etcd$|&\n$quota|" "$manifests/etcd.yaml")
    put "$manifests/etcd.yaml" <<<"$text"
  fi
}

# Usage: checkpoint_etcd PORT. A member replays its log from its last checkpoint, which it takes every 10,000 entries.
# When etcd 3.6 replays the entry that set the older version, it saves a wrong list of voters, and after the next restart
# has no leader or leads alone. So a young etcd is taken past its first checkpoint, by requests that change nothing.
checkpoint_etcd() {
  local etcd_port=$1 missing
  missing=$(ask_etcd v3/maintenance/status --data '{}' | jq '11000 - (.raftAppliedIndex | tonumber)')
  ((missing > 0)) || return 0
  echo "Preparing etcd's log for the new version." >&2
  ask_etcd "v3/maintenance/alarm?[1-$missing]" --parallel --parallel-max 16 --fail-early --data '{"action": "GET"}' >/dev/null
}

write_manifests() {
  sed "s/^\"\?kubernetesVersion\"\?: .*/kubernetesVersion: v$(field .version)/" "$config" | put "$before_upgrade/config"
  # A revert takes a member that went ahead alone back to the others' minor.
  if older "$(image_of etcd)" "$(etcd_image)" || [[ $(minor_of "$(image_of etcd)") != "$(minor_of "$(etcd_image)")" ]]; then
    write_etcd
  fi
  kubeadm init phase control-plane all --config "$before_upgrade/config" >&2
  sync -f "$manifests"
}

# The old programs start first, since only the kubelet needs the mirror. An etcd that may have run keeps its new
# version, because the members may have agreed on it by now.
go_back() {
  local file log=/var/log/kubeadm-aws/upgrade-back.log
  echo "Going back to $old." >&2
  stop_kubelet
  if [[ $etcd_goes_back ]] && ! etcd_answers; then
    for file in "$before_upgrade"/etcd*.yaml; do put "$manifests/${file##*/}" <"$file"; done
  fi
  stop_control_plane
  undo_trial
  # shellcheck disable=SC2016 # jq's variable
  input=$(field --arg old "$old" '.software.kubelet = $old')
  if [[ $(kubelet_version) != "$old" ]]; then
    install_software software 300 2>"$log"
    # The old kubelet would kill the pods that the new one has started, and only after the checks below had passed.
    if [[ $(kubelet_version) == "$old" ]]; then
      stop_kubelet
      stop_control_plane
    fi
  fi
  start_kubelet
  (await 120 "etcd" etcd_answers) ||
    fail "etcd does not become healthy again. If no other member runs, set kubernetesVersion back and restore the last backup."
  await_api_server
  [[ $(kubelet_version) == "$old" ]] ||
    fail "The new version does not work here. The old programs are back, but not their kubelet: see $log."
  fail "The new version does not work here, so this node has the old one back."
}

field -j .upgradeConfig | put "$settings"
if [[ $command == addons ]]; then
  kubeadm upgrade node phase addon all --config "$settings" >&2
  exit
fi
if [[ $(field .first) == true ]]; then
  upgrade=(kubeadm upgrade apply) options=(--config "$settings" --yes)
else
  upgrade=(kubeadm upgrade node) options=(--config "$settings")
fi

trap 'systemctl start kubelet' EXIT
undo_trial
old=$(image_of kube-apiserver | sed 's/.*:v//')
! older "$(field .version)" "$old" || fail "It runs $old already, and cannot go back. Set kubernetesVersion to that version."
install_software kubeadm
# Once every member has run a newer minor, etcd admits no older member, and its data cannot go back.
agreed=$(ask_etcd version | jq -r '.etcdcluster | select(. != "not_decided")') || agreed=
! older "$(minor_of "$(etcd_image)")" "$(minor_of "$agreed")" ||
  fail "An upgrade has taken etcd to $(minor_of "$agreed"), and it cannot go back. Set kubernetesVersion to that upgrade's again."
if [[ $command == fetch ]]; then
  "${upgrade[@]}" phase preflight "${options[@]}" >&2
  # An etcd that is down has been through this before an earlier attempt stopped it.
  if older "$(minor_of "$(image_of etcd)")" "$(minor_of "$(etcd_image)")"; then
    for port in 2379 2383; do port_closed "$port" || checkpoint_etcd "$port"; done
  fi
  exit
fi

rm -rf "$before_upgrade"
for file in "$manifests"/*.yaml; do put "$before_upgrade/${file##*/}" <"$file"; done
keep_flushing
# It removes the flags that the new kubelet would refuse. The phase kubelet-config has to wait, since an older kubeadm
# cannot read the Node after it.
kubeadm upgrade node phase post-upgrade --config "$settings" >&2

begin_trial "$manifests"/kube-*.yaml
stop_kubelet
stop_control_plane
etcd_goes_back=yes
trap '(go_back) || systemctl start kubelet' EXIT
write_manifests
install_software software 600
etcd_goes_back=
start_kubelet
(await 240 "$(image_of etcd), whose log is in /var/log/pods" etcd_answers) || { etcd_goes_back=yes && exit 1; }
for program in kube-{apiserver,controller-manager,scheduler}; do await_new "$program"; done
end_trial
trap 'systemctl start kubelet' EXIT

# It finds the static pods done, and upgrades the cluster's and the kubelet's settings. The add-ons wait for all members.
"${upgrade[@]}" "${options[@]}" --skip-phases addon >&2
start_kubelet
await_api_server
rm -rf "$before_upgrade"
sync -f /etc/kubernetes
