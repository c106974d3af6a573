#!/bin/bash
# Prints how up to date this machine is, as JSON.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# The root file system was made when the image was.
jq -n --arg kernel "$(uname -r)" --arg containerd "$(dpkg-query --show --showformat '${Version}' containerd)" \
  --argjson imageBuilt "$(stat -c %W /)" --argjson rebootDue "$(stat -c %Y /run/reboot-required 2>/dev/null || echo 0)" \
  '$ARGS.named'
