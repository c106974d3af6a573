#!/bin/bash
# Counts the connections to the API server at one address that have sent nothing. Input: {address}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# A health check speaks at once, so it is not among those that are silent both times.
silent() {
  ss -HOtni state established src "$(field .address):6443" | awk '!/bytes_received:/ { print $4 }' | sort
}

before=$(silent)
sleep 1
comm -12 <(echo "$before") <(silent) | grep -c . || true
