#!/bin/bash
# Gives a node its packages, kernel settings and the configuration of containerd and the kubelet, whatever it has now.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"

configure_kubelet() { kubeadm upgrade node phase kubelet-config >&2; }

: >"$state/installed"
if [[ $(field .software.role) == control-plane ]]; then
  configure_kubelet
  trap 'systemctl start kubelet' EXIT
  # A new kubelet or containerd can end all the static pods at once, and only after the Node has shown Ready.
  stop_kubelet
  stop_control_plane
  install_software software
else
  install_software software
  configure_kubelet
fi
start_kubelet
