#!/bin/bash
# Upgrades a control plane's static pods. mend.sh then brings its kubelet along.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
settings=/etc/kubernetes/upgrade.yaml

# Usage: older IMAGE IMAGE, by their tags.
older() { [[ ${1##*:} != "${2##*:}" ]] && printf '%s\n' "${1##*:}" "${2##*:}" | sort -VC; }

# Usage: minor_of IMAGE_OR_VERSION, such as 3.6.
minor_of() { cut -d . -f 1,2 <<<"${1##*:}"; }

write_etcd() {
  local events=$manifests/etcd-events.yaml text quota
  if [[ -e $events ]]; then
    text=$(jq --arg image "$(etcd_image)" '.spec.containers[0].image = $image' "$events")
    put "$events" <<<"$text"
  fi
  sed "s/^\"\?kubernetesVersion\"\?: .*/kubernetesVersion: v$(field .version)/" "$config" | put "$before_upgrade/config"
  kubeadm init phase etcd local --config "$before_upgrade/config" >&2
  # That of a full etcd may have been raised since this machine was last configured.
  if quota=$(grep -e --quota-backend-bytes= "$before_upgrade/etcd.yaml"); then
    text=$(sed -e /--quota-backend-bytes=/d -e "s|^    - etcd$|&\n$quota|" "$manifests/etcd.yaml")
    put "$manifests/etcd.yaml" <<<"$text"
  fi
  sync -f "$manifests"
}

# `kubeadm upgrade` would restart etcd under an API server that is still in service, and knows of no Events etcd.
upgrade_etcd() {
  restart_etcd write_etcd
  if ! (await 240 "the new etcd" etcd_answers); then
    restart_etcd cp "$before_upgrade"/etcd*.yaml "$manifests"
    (await 120 "the old etcd" etcd_answers) ||
      fail "Neither $(etcd_image) nor the old etcd becomes healthy. If no other member runs, set kubernetesVersion back and restore the last backup."
    fail "$(etcd_image) did not become healthy, so the old etcd is back. Its log is in /var/log/pods."
  fi
  await_api_server
}

field -j .upgradeConfig | put "$settings"
if [[ $(field .command) == addons ]]; then
  kubeadm upgrade node phase addon all --config "$settings" >&2
  exit
fi

trap 'systemctl start kubelet' EXIT
! older ":v$(field .version)" "$(image_of kube-apiserver)" ||
  fail "It runs $(image_of kube-apiserver) already, and cannot go back. Set kubernetesVersion to that version."
install_software kubeadm
# Once every member has run a newer minor, etcd admits no older member, and its data cannot go back.
agreed=$(ask_etcd version | jq -r '.etcdcluster | select(. != "not_decided")') || agreed=
! older "$(minor_of "$(etcd_image)")" "$(minor_of "$agreed")" ||
  fail "An upgrade has taken etcd to $(minor_of "$agreed"), and it cannot go back. Set kubernetesVersion to that upgrade's again."
[[ $(field .command) != fetch ]] || exit 0
rm -rf "$before_upgrade"
for file in "$manifests"/*.yaml; do put "$before_upgrade/${file##*/}" <"$file"; done
keep_flushing
# A revert takes a member that went ahead alone back to the others' minor.
if older "$(image_of etcd)" "$(etcd_image)" || [[ $(minor_of "$(image_of etcd)") != "$(minor_of "$(etcd_image)")" ]]; then
  upgrade_etcd
fi
await_api_server
case $(field .command) in
apply) kubeadm upgrade apply --yes --config "$settings" >&2 ;;
node) kubeadm upgrade node --config "$settings" >&2 ;;
esac
await_api_server
rm -rf "$before_upgrade"
sync -f /etc/kubernetes
