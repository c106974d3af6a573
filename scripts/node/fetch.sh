#!/bin/bash
# Downloads a snapshot, checks it, and makes of it the data of a new etcd with one member.
# Usage: fetch.sh FOLDER, with the input of restore.sh's "fetch".
# shellcheck source=scripts/node/snapshots.sh
. "${0%/*}/snapshots.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
staged=$1 file=$1.db
snapshot=$(field .snapshot) name=$(field .name) peer=https://$(field .advertiseIp):2380
umask 077
rm -rf "$staged"
mkdir -p "${staged%/*}"
trap 'rm -f "$file"' EXIT

use_kubeadms_etcd() {
  # The kubelet may have cleared it away as unused.
  grep -qxF "$(etcd_image)" <(ctr --namespace k8s.io images list --quiet) ||
    kubeadm config images pull --kubernetes-version "$(kubeadm version -o short)" >&2
  use_etcd_tools "$(etcd_image)"
}

use_kubeadms_etcd
s3 "$(field .region)" "$snapshot" /dev/null "$file"
is_whole "$file" || fail "$snapshot is damaged, or is no snapshot of etcd."

holds() { grep -qaF -- "$1" "$file"; }

# All are stored as plain text: the digest in the ledger, if it had one, the CA in each namespace, and the UID.
if holds kubeadm-aws/keys-digest; then holds "$(field .keysDigest)"; else holds "$(field '.ca | split("\n")[-3]')"; fi ||
  fail "$snapshot is of a cluster with other keys. Restore it into a new stack, with that cluster's recoveryBundle."
holds "$(field '.clusterUid // ""')" || fail "$snapshot is of another cluster. Restore it into a new stack."
# shellcheck disable=SC2013 # Each line is one word.
for key in $(grep -aoE 'k8s:enc:secretbox:v1:key(1|-[0-9a-f]{8}):' "$file" | cut -d : -f 5 | sort -u); do
  field '.encryptionKeys[]' | grep -qxF "$key" ||
    fail "$snapshot has Secrets from after a rotation that this stack does not know of. Use that cluster's newest recoveryBundle."
done

# The data must be written by the etcd that is to run on it.
if [[ $(kubeadm version -o short) != "v$(field .kubeadm.kubeadm)" ]]; then
  install_software kubeadm
  use_kubeadms_etcd
fi
# No client may take its cache to be current. The clock gives a revision above those of every earlier restore too.
bump=$((EPOCHSECONDS * 100000 - $("$tools/etcdutl" snapshot status "$file" --write-out json | jq .revision)))
((bump > 0)) || bump=1000000000
# A new token keeps out every old member.
"$tools/etcdutl" snapshot restore "$file" --data-dir "$staged" --bump-revision "$bump" --mark-compacted \
  --name "$name" --initial-cluster "$name=$peer" --initial-advertise-peer-urls "$peer" \
  --initial-cluster-token "$(cat /proc/sys/kernel/random/uuid)" >&2
unshare --net bash "${0%/*}/rehearse.sh" "$tools" "$staged" "$name" </dev/null >&2
sync -f "$staged"
