#!/bin/bash
# Takes a snapshot of etcd, checks it, and prints where it went. systemd runs a copy of it too.
# Input: {reason, backups?: {bucket, region, everyMinutes}}. Without a bucket, the snapshot stays on the machine.
# shellcheck source=scripts/node/snapshots.sh
. "${0%/*}/snapshots.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
reason=$(field .reason)
folder=$state/backup
file=$folder/unfinished.db
umask 077
mkdir -p "$folder"
exec 8>"$folder/lock"
flock 8

# There is one leader while there is a quorum, so the members need no other way to take turns.
if [[ $reason == scheduled ]]; then
  grep -qx 'etcd_server_is_leader 1' <(curl -fs --max-time 10 http://127.0.0.1:2381/metrics) || exit 0
  last=$(stat -c %Y "$folder/last" 2>/dev/null || echo 0)
  # The timer's minutes are not exact.
  ((EPOCHSECONDS - last >= $(field .backups.everyMinutes) * 60 - 30)) || exit 0
fi

trap 'rm -f "$file"* "$folder/reply"' EXIT
use_etcdctl
start=$EPOCHSECONDS
# A read that needs the quorum, so that the snapshot has every write acknowledged before now.
"${etcdctl[@]}" get health >&2 || fail "This etcd member has no quorum."
"${etcdctl[@]}" snapshot save "$file" >&2
is_whole "$file" || fail "etcd gave a damaged snapshot."

if [[ $(field 'has("backups")') == false ]]; then
  sync "$file"
  mv "$file" "$folder/$reason.db"
  echo "$folder/$reason.db"
  exit
fi
bucket=$(field .backups.bucket) region=$(field .backups.region)
address=s3://$bucket/snapshots/$(date -ud "@$start" +%Y%m%dT%H%M%SZ)-$reason.db
version=$(image_of kube-apiserver)
s3 "$region" "$address" "$file" "$folder/reply" --upload-file "$file" \
  -H "x-amz-meta-kubernetes-version: ${version##*:v}"
touch -d "@$start" "$folder/last"
echo "$address"

# For the alarm, which goes off when this stops.
report() {
  local credentials metric=MetricData.member.1
  credentials=$(role_credentials) || return
  with_proxy curl -fsS --config - --max-time 20 --retry 2 --aws-sigv4 "aws:amz:$region:monitoring" --output /dev/null \
    -d Action=PutMetricData -d Version=2010-08-01 -d Namespace=kubeadm-aws -d "$metric.MetricName=Snapshots" \
    -d "$metric.Value=1" -d "$metric.Dimensions.member.1.Name=Bucket" -d "$metric.Dimensions.member.1.Value=$bucket" \
    "$(endpoint_of CLOUDWATCH "monitoring.$region")/" <<<"$credentials"
}

# Lets S3 expire all but the newest five. A node may not list the bucket, so etcd keeps the list for whichever leads.
supersede() {
  local key list=/kubeadm-aws/snapshots/
  "${etcdctl[@]}" put "$list$address" "" >/dev/null || return
  echo '<Tagging><TagSet><Tag><Key>superseded</Key><Value>true</Value></Tag></TagSet></Tagging>' >"$file.tags"
  for key in $("${etcdctl[@]}" get --prefix --keys-only "${list}s3://$bucket/" | grep . | head -n -5); do
    # First, so that a snapshot which someone has deleted is not tried for ever.
    "${etcdctl[@]}" del "$key" >/dev/null || return
    (s3 "$region" "${key#"$list"}?tagging=" "$file.tags" "$folder/reply" --upload-file "$file.tags" \
      -H "Content-MD5: $(openssl md5 -binary "$file.tags" | base64)") || return
  done
}

report || echo "CloudWatch was not told of the snapshot." >&2
supersede || echo "Older snapshots were not marked for expiry." >&2
