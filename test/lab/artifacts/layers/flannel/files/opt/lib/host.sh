# shellcheck shell=bash
# This machine's end of the pod network. All of it outlives the process, so a restart drops no traffic.
declare -gA option conf

# Made from the subnet, so that it is unique and the same after a reboot.
mac_of() { printf '%08x\n' "$(as_number "$1")" | sed 's/../:&/g; s/^/02:00/'; }

mtu_of() { ip -json link show "$1" | jq '.[0].mtu'; }

# create_device INTERFACE ADDRESS SUBNET
create_device() {
  local device=${conf[device]} mtu=${conf[mtu]} wanted found
  ((mtu)) || mtu=$(mtu_of "$1")
  wanted="$1 $2 ${conf[port]} $(mac_of "$3")"
  found=$(ip -json -details link show type vxlan | jq -r --arg device "$device" \
    '.[] | select(.ifname == $device) | (.linkinfo.info_data | "\(.link) \(.local) \(.port) ") + .address')

  if [[ $found != "$wanted" ]]; then
    [[ -z $found ]] || ip link delete "$device"
    ip link add "$device" address "$(mac_of "$3")" type vxlan \
      id "${conf[vni]}" dev "$1" local "$2" dstport "${conf[port]}" nolearning
  fi
  ip link set "$device" mtu $((mtu - 50)) up
  ip address replace "${3%/*}/32" dev "$device"
}

# fill_chain TABLE PARENT CHAIN: replaces the chain's rules, in one step, with the lines of standard input.
fill_chain() {
  { printf '*%s\n:%s -\n' "$1" "$3" && sed "s/^/-A $3 /" && echo COMMIT; } | iptables-restore --noflush
  iptables -t "$1" -C "$2" -j "$3" 2>/dev/null || iptables -t "$1" -A "$2" -j "$3"
}

# write_rules SUBNET
write_rules() {
  local pods=${conf[network]}
  # kube-proxy masquerades the packets that it has marked.
  if [[ ${option[ip-masq]} == true ]]; then
    printf '%s\n' "-m mark --mark 0x4000/0x4000 -j RETURN" "-s $pods -d $pods -j RETURN" "-d $1 -j RETURN" \
      "-s $pods ! -d 224.0.0.0/4 -j MASQUERADE --random-fully" "-d $pods -j MASQUERADE --random-fully"
  fi | fill_chain nat POSTROUTING FLANNEL-POSTRTG
  if [[ ${option[iptables-forward-rules]} == true ]]; then
    printf '%s\n' "-s $pods -j ACCEPT" "-d $pods -j ACCEPT"
  fi | fill_chain filter FORWARD FLANNEL-FWD
}

# write_subnet_file SUBNET: for the CNI plugin. The subnet is written as its gateway's address.
write_subnet_file() {
  local file=${option[subnet-file]} first=${1%/*}
  mkdir -p "${file%/*}"
  cat >"$file.tmp" <<END
FLANNEL_NETWORK=${conf[network]}
FLANNEL_SUBNET=${first%.*}.$((${first##*.} + 1))/${1#*/}
FLANNEL_MTU=$(mtu_of "${conf[device]}")
FLANNEL_IPMASQ=${option[ip-masq]}
END
  mv "$file.tmp" "$file"
}
