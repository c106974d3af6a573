#!/bin/bash
# Prints the address and prefix that this machine's pods are in, or nothing if it has had no pod network.
set -euo pipefail
cat >/dev/null
ip -json -4 address show | jq -r '.[] | select(.ifname == "cni0").addr_info[0] | "\(.local)/\(.prefixlen)"'
