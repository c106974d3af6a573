#!/bin/bash
# Joins the cluster, after clearing whatever an earlier attempt left.
# Input: {config, files}; for a control plane also {name, lifetimeSeconds, eventsPod?}.
# shellcheck source=scripts/node/kubeadm.sh
. "${0%/*}/kubeadm.sh"

run_kubeadm join
