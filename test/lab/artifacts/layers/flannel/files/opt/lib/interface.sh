# shellcheck shell=bash
# Picks the interface that carries the tunnel. Each function prints "INTERFACE ADDRESS", or nothing.
declare -gA option

# first_address JQ_CONDITION VALUE
first_address() {
  ip -json -4 address | jq -r --arg value "$2" "
    first(.[] | {name: .ifname, address: .addr_info[].local} | select($1)) | \"\(.name) \(.address)\""
}

# The conditions are jq's, not the shell's.
# shellcheck disable=SC2016
{
  by_name_or_address() { first_address '.name == $value or .address == $value' "$1"; }
  by_address_pattern() { first_address '.address | test($value)' "$1"; }
  by_name_pattern() { first_address '.name | test($value)' "$1"; }
}

by_route_to() { ip -json route get "$1" | jq -r '.[0] | "\(.dev) \(.prefsrc)"'; }

by_default_route() { by_name_or_address "$(ip -json route show default | jq -r '.[0].dev')"; }

# choose_interface PUBLIC_IP: the best candidate comes first. The flags outrank the Node's address, as in flanneld.
choose_interface() {
  local names patterns value
  read -ra names <<<"${option[iface]}"
  read -ra patterns <<<"${option[iface-regex]}"
  for value in "${names[@]}"; do by_name_or_address "$value"; done
  for value in "${patterns[@]}"; do by_address_pattern "$value" && by_name_pattern "$value"; done

  if [[ -n ${option[iface-can-reach]} ]]; then
    by_route_to "${option[iface-can-reach]}"
  elif [[ -z ${option[iface]}${option[iface-regex]} ]]; then
    if [[ -n $1 ]]; then by_name_or_address "$1"; else by_default_route; fi
  fi
}
