#!/bin/bash
# Prints a token for aws-iam-authenticator: a signed, unsent request for STS to name the instance's role. It lasts 15
# minutes. Input: {region, audience}.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"

# Usage: hmac KEY_IN_HEX TEXT
hmac() { printf %s "$2" | openssl dgst -sha256 -mac HMAC -macopt "hexkey:$1" -r | cut -d ' ' -f 1; }
sha256() { printf %s "$1" | sha256sum | cut -d ' ' -f 1; }

keys=$(role_keys) || fail "The instance metadata service gave no credentials."
region=$(field .region) now=$(date -u +%Y%m%dT%H%M%SZ)
host=$(aws_host "sts.$region") scope=${now:0:8}/$region/sts/aws4_request headers='host;x-k8s-aws-id'

# Signature Version 4 in the query, which curl cannot make. The parameters are in their sorted order.
query=$(jq -r --arg scope "$scope" --arg now "$now" --arg headers "$headers" '
  "Action=GetCallerIdentity&Version=2011-06-15&X-Amz-Algorithm=AWS4-HMAC-SHA256" +
  @uri "&X-Amz-Credential=\(.AccessKeyId + "/" + $scope)&X-Amz-Date=\($now)&X-Amz-Expires=60" +
  @uri "&X-Amz-Security-Token=\(.Token)&X-Amz-SignedHeaders=\($headers)"' <<<"$keys")
request=$(printf '%s\n' GET / "$query" "host:$host" "x-k8s-aws-id:$(field .audience)" '' "$headers" "$(sha256 '')")
key=$(jq -j '"AWS4" + .SecretAccessKey' <<<"$keys" | basenc --base16 -w0)
for part in ${scope//\// }; do key=$(hmac "$key" "$part"); done
signature=$(hmac "$key" "$(printf '%s\n' AWS4-HMAC-SHA256 "$now" "$scope" "$(sha256 "$request")")")
echo "k8s-aws-v1.$(printf %s "https://$host/?$query&X-Amz-Signature=$signature" | basenc --base64url -w0 | tr -d =)"
