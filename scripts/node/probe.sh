#!/bin/bash
# Prints the image for a test pod, or calls out from inside one that runs here and prints what answered, as JSON.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

if [[ $(field .action) == image ]]; then
  kubeadm config images list --kubernetes-version "$(kubeadm version --output short)" | grep /coredns:
  exit
fi

# The pod's image has no tools, so the machine's own run in its network namespace.
find_pod() {
  local file
  while read -r file; do
    if [[ $(nsenter --net="${file%/comm}/ns/net" ip -oneline -4 address) == *" $(field .from)/"* ]]; then
      echo "${file%/comm}"
      return
    fi
  done < <(grep -lsx coredns /proc/[0-9]*/comm)
  fail "No test pod has the address $(field .from) here."
}
process=$(find_pod)
in_pod() { timeout 3 nsenter --net="$process/ns/net" "$@"; }

# shellcheck disable=SC2016 # the inner shell's variables
connects() { in_pod bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$1" "$(field .port)"; }

resolver=$(mktemp --tmpdir=/run)
trap 'rm -f "$resolver"' EXIT
cat "$process/root/etc/resolv.conf" >"$resolver"
# shellcheck disable=SC2016 # the inner shell's variables
resolve() {
  in_pod unshare --mount bash -c 'mount --bind "$0" /etc/resolv.conf && getent --service dns ahostsv4 "$1"' \
    "$resolver" "$(field .name)" | awk 'NR == 1 { print $1 }'
}

reached=$(field '.addresses[]' | while read -r address; do { connects "$address" && echo "$address"; } & done)
jq -n --arg reached "$reached" --arg resolved "$(resolve)" '{reached: ($reached | split("\n")), resolved: $resolved}'
