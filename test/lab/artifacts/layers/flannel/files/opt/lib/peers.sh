# shellcheck shell=bash
# Keeps a route, a neighbour and a forwarding entry for each of the other Nodes.
declare -gA option conf

# converge PEERS_JSON: writes every wanted entry and deletes the rest, including those from before a restart.
converge() {
  local device=${conf[device]}
  commands() { jq -r --argjson peers "$1" --arg dev "dev $device" "$2"; }

  # The programs are jq's, not the shell's.
  # shellcheck disable=SC2016
  bridge -json fdb show dev "$device" | commands "$1" '
    (.[] | select(.dst and (.mac | IN($peers[].mac) | not)) | "fdb delete \(.mac) \($dev) dst \(.dst)"),
    ($peers[] | "fdb replace \(.mac) \($dev) dst \(.address)")' | bridge -force -batch - &&
    ip -json neighbour show dev "$device" nud permanent | commands "$1" '
      ((map(.dst) - [$peers[].gateway])[] | "neighbour delete \(.) \($dev)"),
      ($peers[] | "neighbour replace \(.gateway) lladdr \(.mac) \($dev) nud permanent")' | ip -force -batch - &&
    ip -json route show dev "$device" | commands "$1" '
      ((map(.dst) - [$peers[].subnet])[] | "route delete \(.) \($dev)"),
      ($peers[] | "route replace \(.subnet) via \(.gateway) \($dev) onlink")' | ip -force -batch -
}

# follow_peers OWN_NAME: lists the Nodes and then watches them, for five minutes or until the API goes away.
follow_peers() {
  local nodes version peers
  nodes=$(api /nodes) && version=$(jq -r .metadata.resourceVersion <<<"$nodes") || return
  { echo "$nodes" && api "/nodes?watch=1&resourceVersion=$version&timeoutSeconds=300" --no-buffer --max-time 310; } |
    jq -nc --unbuffered --arg self "$1" --arg prefix "${option[kube-annotation-prefix]}" -f "${BASH_SOURCE%/*}/peers.jq" |
    while read -r peers; do
      log "peers: $peers"
      converge "$peers" || log "could not apply all of that"
    done
}
