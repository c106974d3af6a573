#!/bin/bash
# What `npm run lab` does in the lab: builds the cluster, shows it, and leaves the user in a shell.
set -uo pipefail

pulumi up --yes &&
  (umask 077 && pulumi stack output kubeconfig --show-secrets >"$KUBECONFIG") &&
  kubectl get nodes --output wide
status=$?
[[ -t 0 && -t 1 ]] || exit "$status"

cat <<'END'

This shell is in the lab. Try kubectl, "pulumi config" and "pulumi up", or "lab" for faults.
Leaving it ends the lab and everything in it.
END
PS1='lab:\W\$ ' exec bash --norc
