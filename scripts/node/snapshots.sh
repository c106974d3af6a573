# shellcheck shell=bash
# What backup.sh, fetch.sh and upkeep.sh share: etcd's tools, and S3 by the instance's role.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"

blob() { ctr --namespace k8s.io content get "$1"; }

# Usage: use_etcd_tools IMAGE. Takes them from its layers, because containerd 2.2.1 cannot mount an image.
use_etcd_tools() {
  tools=$state/etcd-tools/${1##*:}
  [[ ! -e $tools/etcd ]] || return 0
  local digest layer draft=$state/etcd-tools/.${0##*/} bin=usr/local/bin
  rm -rf "$draft"
  mkdir -p "$draft/$bin"
  digest=$(ctr --namespace k8s.io images list | awk -v image="$1" '$1 == image { print $3 }')
  [[ $digest ]] || fail "containerd does not have $1."
  # An index names an image for each architecture.
  digest=$(blob "$digest" | jq -r --arg own "$digest" --arg architecture "$(dpkg --print-architecture)" \
    'first(.manifests[]? | select(.platform.architecture == $architecture).digest) // $own')
  for layer in $(blob "$digest" | jq -r '.layers[].digest'); do
    # containerd fetches no layer that it has unpacked for another image, even if that was compressed differently.
    blob "$layer" >"$draft/layer" 2>/dev/null || continue
    # Most layers have none of them.
    tar -xf "$draft/layer" -C "$draft" --wildcards "*$bin/etcd" "*$bin/etcd?tl" 2>/dev/null || true
  done
  # The images of etcd 3.5 lack etcdutl, and their etcdctl has its commands.
  [[ -e $draft/$bin/etcdutl ]] || ln -s etcdctl "$draft/$bin/etcdutl"
  "$draft/$bin/etcd" --version >&2
  "$draft/$bin/etcdctl" version >&2
  "$draft/$bin/etcdutl" version >&2
  sync -f "$draft"
  mkdir -p "$tools"
  # etcd last, since it marks the folder as whole.
  mv -t "$tools" "$draft/$bin"/etcd{ctl,utl,}
  rm -rf "$draft"
}

# Sets $etcdctl to the command for this machine's own member.
# shellcheck disable=SC2034 # for the callers
use_etcdctl() {
  local certificates=/etc/kubernetes/pki/etcd
  use_etcd_tools "$(sed -n 's/^ *image: //p' "$manifests/etcd.yaml")"
  etcdctl=("$tools/etcdctl" --endpoints "https://127.0.0.1:${etcd_port:-2379}" --cacert "$certificates/ca.crt"
    --cert "$certificates/healthcheck-client.crt" --key "$certificates/healthcheck-client.key")
}

# etcd ends a snapshot with the SHA-256 of the rest, and etcdutl reads every page of it.
is_whole() {
  [[ $(head -c -32 "$1" | sha256sum | cut -c -64) == "$(tail -c 32 "$1" | od -An -vtx1 | tr -d ' \n')" ]] &&
    "$tools/etcdutl" snapshot status "$1" >&2
}

# Usage: s3 REGION s3://BUCKET/KEY BODY_FILE REPLY_FILE [CURL_ARGUMENT...]. S3 checks the body against its hash.
s3() {
  local region=$1 address=$2 body=$3 reply=$4 endpoint credentials status end=$((SECONDS + 60))
  shift 4
  endpoint=$(endpoint_of S3 "s3.$region")
  while :; do
    : >"$reply"
    credentials=$(role_credentials) || fail "The instance metadata service gave no credentials."
    status=$(with_proxy curl -sS --config - --aws-sigv4 "aws:amz:$region:s3" --output "$reply" --write-out '%{http_code}' \
      -H "x-amz-content-sha256: $(sha256sum <"$body" | cut -c -64)" --connect-timeout 10 --speed-time 60 \
      "$@" "$endpoint/${address#s3://}" <<<"$credentials") || status=000
    [[ $status != 200 ]] || return 0
    # A new permission takes some seconds to reach S3.
    [[ $status =~ ^(000|403|5..)$ && $SECONDS -lt $end ]] || break
    sleep 5
  done
  # The rest of an error can quote the request.
  fail "$address: S3 answered $status $(head -c 300 "$reply" | sed -n 's|.*<Code>\(\w*\)</Code>.*|\1|p')."
}
