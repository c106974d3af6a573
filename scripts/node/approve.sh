#!/bin/bash
# Runs on every control plane, and approves a kubelet's serving certificate if it names only that kubelet.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
export KUBECONFIG=/etc/kubernetes/admin.conf
signer=kubernetes.io/kubelet-serving

get() { kubectl --request-timeout 20s get --output json "$@"; }

# Of the request on standard input, a line each. It fails on any text in which one name could hide another.
requested_names() {
  local text name='(DNS:[a-z0-9.-]+|IP Address:[0-9.]+)'
  text=$(openssl x509 -req -copy_extensions copy -key <(openssl genpkey -algorithm ED25519) 2>/dev/null |
    openssl x509 -noout -ext subjectAltName | tail -n +2)
  [[ $text =~ ^\ *$name(,\ $name)*$ ]] && sed 's/ Address//g;s/ //g;s/,/\n/g' <<<"$text"
}

# Usage: allowed_names NODE. The ledger has the addresses of the stack's machines. Any other Node is believed, unless
# it claims what belongs to another Node, a pod, a Service or the API.
allowed_names() {
  local ledger ranges
  ledger=$(get configmap kubeadm-aws-nodes --namespace kube-system |
    jq -e '.data | map_values([fromjson? | .address, .movingFrom | values])') || return
  if jq -e --arg node "$1" 'has($node)' <<<"$ledger" >/dev/null; then
    jq -r --arg node "$1" '"DNS:\($node)", "IP:\(.[$node][])"' <<<"$ledger"
    return
  fi
  [[ ! $1 =~ -[0-9]+-i-[0-9a-f]+$ && ! $1 =~ [.]svc([.]|$) && $1 != localhost ]] || return
  ranges=$(sed -nE 's/^ *(pod|service)Subnet: "?([0-9./]+).*/\2/p' "$config")
  { echo "$ledger" && get nodes; } |
    jq -rs --arg node "$1" --arg api "$(sans <"$pki/apiserver.crt")" --arg ranges "127.0.0.0/8 $ranges" '
      def number: split(".") | reduce .[] as $part (0; . * 256 + ($part | tonumber));
      def within($range): ($range | split("/")) as [$first, $bits]
        | number - ($first | number) | . >= 0 and . < pow(2; 32 - ($bits | tonumber));
      def inside: . as $address | any($ranges | scan("\\S+"); . as $range | $address | within($range));
      def names: "DNS:\(.metadata.name)",
        "IP:\(.status.addresses[]?.address | select(test("^[0-9]+([.][0-9]+){3}$") and (inside | not)))";
      [.[1].items[] | select(.metadata.name == $node) | names]
        - [(.[1].items[] | select(.metadata.name != $node) | names), "IP:\(.[0][][])", ($api | split("\n")[])] | .[]'
}

# Usage: may_have REQUEST_NAME
may_have() {
  local object user request names allowed
  # Kubernetes allows any name, even one that kubectl would take for an option.
  [[ $1 =~ ^[a-z0-9][a-z0-9.-]*$ ]] && object=$(get csr "$1") || return
  user=$(jq -r .spec.username <<<"$object") request=$(jq -r '.spec.request | @base64d' <<<"$object")
  # Only OpenSSL's own form, so that the signer cannot find another request in the same text.
  [[ $(jq -r '.spec | "\(.signerName) \(.request)"' <<<"$object") == "$signer $(openssl req <<<"$request" | base64 -w0)" ]] &&
    [[ $user =~ ^system:node:[a-z0-9.-]+$ ]] &&
    [[ $(openssl req -noout -subject -nameopt RFC2253 <<<"$request") == "subject=CN=$user,O=system:nodes" ]] &&
    names=$(requested_names <<<"$request") && allowed=$(allowed_names "${user#system:node:}") &&
    ! grep -qvxFf <(echo "$allowed") <<<"$names"
}

# Each minute the watch starts again, and what is still waiting is judged again.
while :; do
  kubectl get csr --watch --request-timeout 60s --field-selector "spec.signerName=$signer" \
    --output 'jsonpath={.metadata.name} {.status.conditions[*].type}{"\n"}' |
    while read -r request decided; do
      [[ ! $decided ]] || continue
      if may_have "$request" </dev/null; then
        # Another control plane may have been quicker.
        kubectl --request-timeout 20s certificate approve "$request" </dev/null || true
      else
        echo "$request is left waiting: it could not be shown to name only the kubelet that made it."
      fi
    done || true
  sleep 2
done
