#!/bin/bash
# Sets up the second interface, or takes it out of use if the input has none.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
# The first file that matches wins, so this outranks what cloud-init writes when it sees the interface.
network=/etc/systemd/network/05-kubeadm-aws.network
unit=kubeadm-aws-replies.service
address=$(field '.secondary.address // ""')

# Usage: render TEMPLATE TARGET. Fills in each @name@.
render() {
  local text
  # shellcheck disable=SC2016 # jq's variables
  text=$(field --rawfile text "${0%/*}/$1" --arg mtu "$mtu" \
    '(.secondary + {privateIp, $mtu}) as $values | $text | gsub("@(?<name>\\w+)@"; $values[.name])')
  [[ $text == "$(cat "$2" 2>/dev/null)" ]] || put "$2" 644 <<<"$text"
}

routed() { [[ $(ip route get "$(field .secondary.router)") == *" table 200 src $address "* ]]; }

# The address works on until Pulumi detaches the interface: after a revert, it is still a load balancer's target.
take_down() {
  systemctl disable --quiet --now "$unit" || true
  rm -f "$network" "/etc/systemd/system/$unit"
  edit_sans grep -vxF "$(tail -n 1 "$addresses")"
  rm "$addresses"
}

# The certificates come first, because etcd checks the address that a peer dials from.
bring_up() {
  printf 'IP:%s\n' "$(field .privateIp)" "$address" | put "$addresses"
  edit_sans with_addresses
  mtu=$(cat "/sys/class/net/$(ip -json address show to "$(field .privateIp)" | jq -r '.[0].ifname')/mtu")
  render secondary.network "$network"
  render replies.service "/etc/systemd/system/$unit"
  networkctl reload
  systemctl enable --quiet --now "$unit"
  await 120 "the second interface, $(field .secondary.mac), to come up" routed
}

[[ $address || -e $addresses ]] || exit 0
systemctl is-active --quiet systemd-networkd ||
  fail "The second interface needs systemd-networkd. Use an image that runs it, or unset network.secondaryInterface."
if [[ -e $addresses && $(tail -n 1 "$addresses") != "IP:$address" ]]; then take_down; fi
if [[ $address ]]; then bring_up; fi
sync -f /etc
