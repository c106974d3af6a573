#!/bin/bash
# usage, in a release's checkout: npm run lab -- run -- test/scenarios/released/record.sh
# Builds a cluster with most kinds of resource, and keeps its stack for the scenario `released`.
# LAB_PROGRAMS must hold the pod identity webhook alone, since CI opens the stack with the stand-ins.
set -euo pipefail -o noglob
folder=$(dirname "$0")/$(jq -r .version package.json)
[[ ! -e $folder ]] || { echo "$folder is recorded already. Raise the version in package.json." >&2; exit 1; }

settings=(
  controlPlane.{etcd.quotaGb=4,openPorts[0]=8443,disks[0].mount=/var/lib/etcd,disks[0].sizeGb=10}
  'controlPlane.iamPolicies[0]=arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy'
  workers.general.{count=1,labels.tier=web,disks[0].mount=/var/lib/containerd,disks[0].sizeGb=20}
  workers.web.{scaling.min=1,scaling.max=3,labels.tier=web,spot=true,maxSurge=2,otherInstanceTypes[0]=t3a.medium}
  charts.consul.{chart=consul,repo=http://mirror.lab.invalid/charts,version=0.1.0,values.replicas=0,dependsOn[0]=argocd}
  argocd.remoteManagement=true
  alerts.email=ops@example.com
  api.oidc.{issuerUrl=https://id.example.com,clientId=cluster,adminGroups[0]=platform}
  podIdentity.{enabled=true,roles.reports.namespace=default,roles.reports.serviceAccount=reports}
  'podIdentity.roles.reports.policies[0]=arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess'
  'registries["cache.example.com"].mirror=https://mirror.example.com'
  'setup.commands[0]=true && true'
  kmsKeyArn=arn:aws:kms:us-east-1:123456789012:key/00000000-0000-4000-8000-000000000000
  iam.{path=/platform/,permissionsBoundary=arn:aws:iam::aws:policy/PowerUserAccess}
)
pulumi config set-all --path "${settings[@]/#/--plaintext=}"
pulumi up --yes --skip-preview --non-interactive
pulumi config set --path keys.generation 1
pulumi up --yes --skip-preview --non-interactive

mkdir "$folder"
cp Pulumi.lab.yaml "$folder"
# Source positions name the folder that it was built in.
pulumi stack export | jq 'del(.deployment.resources[].sourcePosition, .deployment.manifest.plugins)' >"$folder/stack.json"
