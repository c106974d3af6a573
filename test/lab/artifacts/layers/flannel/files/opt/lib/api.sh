# shellcheck shell=bash
# The Kubernetes API, and what this Node tells the others through it.
declare -gA option conf
account=/var/run/secrets/kubernetes.io/serviceaccount

# api PATH [CURL_ARGUMENT...]. The keepalives end a watch whose server has died without a word.
api() {
  curl --silent --show-error --fail --connect-timeout 3 --max-time 15 --keepalive-time 2 --keepalive-cnt 3 \
    --cacert "$account/ca.crt" --variable "token@$account/token" --expand-oauth2-bearer '{{token:trim}}' \
    "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1$1" "${@:2}"
}

# The same, but waits for the API: on a new or rebooted node, kube-proxy may not have made its Service work yet.
patiently() {
  local answer deadline=$((SECONDS + 300))
  until answer=$(api "$@"); do
    ((SECONDS < deadline)) || die "no answer for $1"
    sleep 1
  done
  echo "$answer"
}

# annotation NODE_JSON NAME
annotation() {
  jq -r --arg key "${option[kube-annotation-prefix]}/$2" '.metadata.annotations[$key] // ""' <<<"$1"
}

# announce NAME NODE_JSON ADDRESS MAC
announce() {
  local overwrite patch
  overwrite=$(annotation "$2" public-ip-overwrite)
  patch=$(jq -n --arg prefix "${option[kube-annotation-prefix]}/" --arg address "${overwrite:-$3}" --arg mac "$4" \
    --argjson vni "${conf[vni]}" --argjson condition "${option[set-node-network-unavailable]}" '
    {metadata: {annotations: {
      "kube-subnet-manager": "true", "public-ip": $address,
      "backend-type": "vxlan", "backend-data": {VNI: $vni, VtepMAC: $mac} | tojson
    } | with_entries(.key |= $prefix + .)}}
    | if $condition then .status.conditions = [{
        type: "NetworkUnavailable", status: "False", reason: "FlannelIsUp", message: "The pod network is set up",
        lastHeartbeatTime: now | todate, lastTransitionTime: now | todate
      }] end')
  patiently "/nodes/$1/status" --request PATCH --data "$patch" \
    --header 'Content-Type: application/strategic-merge-patch+json' >/dev/null
}
