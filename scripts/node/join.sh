#!/bin/bash
# Joins the cluster, after clearing whatever an earlier attempt left.
# shellcheck source=scripts/node/kubeadm.sh
. "${0%/*}/kubeadm.sh"

set_up_node
run_kubeadm join
# It may have been out of reach at the end of a restore.
rm -f "$state/restoring"
