#!/bin/bash
# Calls AWS with a control plane's role, and prints the answer. So a step needs no credentials of its own.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"
service=$(field .service) region=$(field .region)
declare -A settings=([autoscaling]=AUTO_SCALING [ec2]=EC2)

credentials=$(role_credentials) || fail "The instance metadata service gave no credentials."
# AWS's errors are answers too.
with_proxy curl -sS --config - --max-time 30 --aws-sigv4 "aws:amz:$region:$service" --data-raw "$(field .form)" \
  "$(endpoint_of "${settings[$service]}" "$service.$region")/" <<<"$credentials"
