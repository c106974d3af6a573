#!/bin/bash
# Has sshd use the machine's lasting host key, and no other. Input: {key}, in base64.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# Not ssh_host_*, which cloud-init writes again if the machine restarts before it has finished.
key=/etc/ssh/kubeadm_aws_host_key

# jq is not installed yet.
cut -d '"' -f 4 <<<"$input" | base64 -d | put "$key"
sshd -t -h "$key"
echo "HostKey $key" | put /etc/ssh/sshd_config.d/00-kubeadm-aws.conf 644
sync -f /etc/ssh
# Open sessions go on.
systemctl restart ssh
