# shellcheck shell=bash
# AWS's endpoints, and the instance's role.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# One of AWS's standard variables, as the machine's /etc/environment sets it.
aws_setting() { { grep -s "^$1=" /etc/environment || true; } | tail -n 1 | cut -d = -f 2- | tr -d "\"'"; }

# Usage: with_proxy COMMAND...
with_proxy() {
  local proxy
  mapfile -t proxy < <(cat /etc/kubeadm-aws-proxy 2>/dev/null)
  env "${proxy[@]}" "$@"
}

# Usage: metadata PATH
metadata() {
  local service token ask=(curl -fsS --noproxy '*' --max-time 10 --retry 3)
  service=$(aws_setting AWS_EC2_METADATA_SERVICE_ENDPOINT)
  service=${service:-http://169.254.169.254}
  token=$("${ask[@]}" -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' "${service%/}/latest/api/token") || return
  "${ask[@]}" -H @- "${service%/}/latest/$1" <<<"X-aws-ec2-metadata-token: $token"
}

role_keys() {
  local role path=meta-data/iam/security-credentials
  role=$(metadata "$path/") && metadata "$path/$role"
}

# As a curl configuration, which keeps them out of the list of processes.
role_credentials() {
  role_keys | jq -r '"user = \"\(.AccessKeyId):\(.SecretAccessKey)\"", "header = \"x-amz-security-token: \(.Token)\""'
}

# Usage: aws_host HOST, with the host's name up to its region.
aws_host() { echo "$1.amazonaws.com$([[ $1 != *.cn-* ]] || echo .cn)"; }

# Usage: endpoint_of SERVICE HOST
endpoint_of() {
  local given
  given=$(aws_setting "AWS_ENDPOINT_URL_$1")
  if [[ $given ]]; then echo "${given%/}"; else echo "https://$(aws_host "$2")"; fi
}
