# shellcheck shell=bash
# AWS's endpoints, and the instance's role.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# One of AWS's standard variables, as the machine's /etc/environment sets it.
aws_setting() { { grep -s "^$1=" /etc/environment || true; } | tail -n 1 | cut -d = -f 2- | tr -d "\"'"; }

# As a curl configuration, which keeps them out of the list of processes.
role_credentials() {
  local service token role path=latest/meta-data/iam/security-credentials
  local ask=(curl -fsS --noproxy '*' --max-time 10 --retry 3)
  service=$(aws_setting AWS_EC2_METADATA_SERVICE_ENDPOINT)
  service=${service:-http://169.254.169.254}
  token=$("${ask[@]}" -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 60' "${service%/}/latest/api/token") || return
  metadata() { "${ask[@]}" -H @- "${service%/}/$path/$1" <<<"X-aws-ec2-metadata-token: $token"; }
  role=$(metadata "") || return
  metadata "$role" |
    jq -r '"user = \"\(.AccessKeyId):\(.SecretAccessKey)\"", "header = \"x-amz-security-token: \(.Token)\""'
}

# Usage: endpoint_of SERVICE HOST, with the host's name up to its region.
endpoint_of() {
  local given
  given=$(aws_setting "AWS_ENDPOINT_URL_$1")
  if [[ $given ]]; then echo "${given%/}"; else echo "https://$2.amazonaws.com$([[ $2 != *.cn-* ]] || echo .cn)"; fi
}
