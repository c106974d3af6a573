#!/bin/bash
# The kubelet's credential provider for Amazon ECR. AWS's own is in no apt repository. Input: {image}.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"

region=$(field '.image | split(".")[3]')
[[ $region =~ ^[a-z0-9-]+$ ]] || fail "The image's name has no region."
credentials=$(role_credentials) || fail "The instance metadata service gave no credentials."
with_proxy curl -fsS --config - --max-time 20 --retry 2 --aws-sigv4 "aws:amz:$region:ecr" --data '{}' \
  -H 'Content-Type: application/x-amz-json-1.1' \
  -H 'X-Amz-Target: AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken' \
  "$(endpoint_of ECR "api.ecr.$region")/" <<<"$credentials" |
  jq --arg registry "$(field '.image | split("/")[0]')" '{
    apiVersion: "credentialprovider.kubelet.k8s.io/v1", kind: "CredentialProviderResponse", cacheKeyType: "Registry",
    auth: {($registry): .authorizationData[0].authorizationToken | @base64d | capture("(?<username>[^:]*):(?<password>.*)")}
  }'
