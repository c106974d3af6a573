#!/bin/bash
# Joins the cluster, after clearing whatever an earlier attempt left.
# shellcheck source=scripts/node/kubeadm.sh
. "${0%/*}/kubeadm.sh"

set_up_node
# Its API server must show the chain from its first second.
if [[ -s $pki/chain.crt ]]; then
  run_kubeadm join phase control-plane-prepare certs
  add_chains
fi
run_kubeadm join
# It may have been out of reach at the end of a restore.
rm -f "$state/restoring"
