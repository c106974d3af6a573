# shellcheck shell=bash disable=SC2154 # the variables are from lib.sh
# The kubelet's settings that are this machine's own. Needs the input's kubeletFiles.
own_settings=$state/kubelet

# Changes nothing about how the kubelet runs. The command is kubeadm's, with one more variable at its end.
prepare_own_settings() {
  local file
  for file in {lib,aws,ecr}.sh; do put "$own_settings/bin/$file" 700 <"${0%/*}/$file"; done
  [[ -e $own_settings/environment ]] || echo '# None.' | put "$own_settings/environment"
  printf '%s\n' '[Service]' "EnvironmentFile=-$own_settings/environment" 'ExecStart=' \
    "ExecStart=/usr/bin/kubelet $(echo \$KUBELET_{KUBECONFIG,CONFIG,KUBEADM,EXTRA,STACK}_ARGS)" |
    put /etc/systemd/system/kubelet.service.d/50-kubeadm-aws.conf 644
  systemctl daemon-reload
}
