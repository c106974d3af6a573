#!/bin/bash
# Run each hour on a control plane: removes old leftovers, and defragments its etcd members when that is worth it.
# Usage: upkeep.sh [PORT]. With a port it holds that etcd's lock, and defragments.
# shellcheck source=scripts/node/snapshots.sh
. "${0%/*}/snapshots.sh"
keep_days=14

# By the time when each was set aside. A restore that has not finished keeps its own.
# So does one of release 0.1.0, which promised that, and wrote no `expires`.
remove_leftovers() {
  local folder old=("$state"/etcd-before-reset /etc/kubernetes/tmp/kubeadm-*)
  for folder in "$state"/restores/*; do
    if [[ -e $folder/done && -e $folder/expires ]]; then old+=("$folder/member"); fi
  done
  find "${old[@]}" "$state"/etcd-tools/* -maxdepth 0 -ctime "+$keep_days" ! -path "$tools" -print -exec rm -rf {} + 2>/dev/null || true
}

# A twentieth of the quota is free, and that is nearly half of the file or the quota is near.
worth_it() {
  local quota
  quota=$(sed -n 's/.*--quota-backend-bytes=//p' "$manifests/$manifest")
  ask_etcd v3/maintenance/status --data '{}' | jq -e --argjson quota "${quota:-$((2 << 30))}" '
    (.dbSize | tonumber) as $size | ($size - (.dbSizeInUse | tonumber)) as $free
    | $free >= $quota / 20 and ($free >= $size * 0.45 or $size >= $quota * 0.7)' >/dev/null
}

# A member answers nothing meanwhile, so there must be three or more, and all of them healthy.
has_spare() {
  "${etcdctl[@]}" member list --write-out json | jq -e '.members | length >= 3 and all(.isLearner | not)' >/dev/null &&
    "${etcdctl[@]}" endpoint health --cluster
}

if (($# > 0)); then
  etcd_port=$1
  use_etcdctl
  has_spare || fail "Not defragmenting, because no member can be spared."
  "${etcdctl[@]}" defrag --command-timeout 10m
  exit
fi

[[ -e $manifests/kube-apiserver.yaml ]] || exit 0
use_etcdctl
remove_leftovers
for member in 2379:etcd.yaml 2383:etcd-events.yaml; do
  etcd_port=${member%:*} manifest=${member#*:}
  if [[ -e $manifests/$manifest ]] && worth_it; then
    use_etcdctl
    # The lock outlasts the work, during which its lease cannot be renewed here.
    "${etcdctl[@]}" lock --ttl 660 /kubeadm-aws/defragment bash "$0" "$etcd_port"
  fi
done
