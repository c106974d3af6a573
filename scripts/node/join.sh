#!/bin/bash
# Joins the cluster, after clearing whatever an earlier attempt left. Input: {config, files, eventsPod?}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

run_kubeadm join
