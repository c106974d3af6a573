#!/bin/bash
# usage, in a release's checkout: npm run lab -- run -- test/scenarios/released/record.sh
# Builds a cluster with most kinds of resource, and keeps its stack for the scenario `released`.
set -euo pipefail
folder=$(dirname "$0")/$(jq -r .version package.json)
[[ ! -e $folder ]] || { echo "$folder is recorded already. Raise the version in package.json." >&2; exit 1; }

pulumi config set-all --path \
  --plaintext workers.general.count=1 \
  --plaintext workers.general.labels.tier=web \
  --plaintext network.secondaryInterface=true \
  --plaintext argocd.remoteManagement=true
pulumi up --yes --skip-preview --non-interactive

mkdir "$folder"
cp Pulumi.lab.yaml "$folder"
# Source positions name the folder that it was built in.
pulumi stack export | jq 'del(.deployment.resources[].sourcePosition, .deployment.manifest.plugins)' >"$folder/stack.json"
