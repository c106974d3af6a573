# shellcheck shell=bash disable=SC2154 # the variables are from lib.sh
# The kubelet's settings that are this machine's own. Needs the input's kubeletFiles if there are any.
own_settings=$state/kubelet

# A machine that has never had any keeps what its image puts in /etc/default/kubelet.
has_own_settings() { [[ $(field 'has("kubeletFiles")') == true || -d $own_settings ]]; }

# Changes nothing about how the kubelet runs.
prepare_own_settings() {
  local file
  for file in {lib,aws,ecr}.sh; do put "$own_settings/bin/$file" 700 <"${0%/*}/$file"; done
  [[ -e $own_settings/environment ]] || echo '# None.' | put "$own_settings/environment"
  printf '%s\n' '[Service]' "EnvironmentFile=-$own_settings/environment" |
    put /etc/systemd/system/kubelet.service.d/50-kubeadm-aws.conf 644
  systemctl daemon-reload
}

put_own_settings() {
  put_files kubeletFiles
  [[ $(field 'has("kubeletFiles")') == true ]] || echo '# None.' | put "$own_settings/environment"
}
