#!/bin/bash
# Gives the user who runs it the kubeconfig on standard input, as JSON. Contexts that they have added or changed stay.
set -euo pipefail
umask 077
mkdir -p ~/.kube
cd ~/.kube
trap 'rm -f .all .credentials .merged' EXIT

cat >.all
jq '{apiVersion, kind, clusters, users}' .all >.credentials
# The first file that has an entry wins.
KUBECONFIG=.credentials:config:.all kubectl config view --raw >.merged
sync .merged
mv .merged config
