#!/bin/bash
# The parts of a restore, in their order. `look` prints "done" if this id has been restored.
# shellcheck source=scripts/node/kubeadm.sh
. "${0%/*}/kubeadm.sh"
folder=$state/restores/$(field .id)
staged=$state/restores/.staged

case $(field .action) in
look)
  [[ ! -e $folder/done ]] || echo "done"
  ;;
fetch)
  bash "${0%/*}/fetch.sh" "$staged" <<<"$input"
  ;;
stop)
  field .id | put "$state/restoring"
  systemctl disable --quiet --now kubelet
  rm -rf "$manifests"/*.yaml "$before_upgrade" "$trial"
  # It would serve on for its shutdown delay, and acknowledge writes that are about to be lost.
  pkill -KILL --ns 1 --nslist net -x kube-apiserver || true
  stop_control_plane
  mkdir -p "$folder"
  # After an interrupted restore, what is there now came from the snapshot.
  if [[ -d /var/lib/etcd/member && ! -e $folder/member ]]; then
    put "$folder/expires" </dev/null
    set_aside /var/lib/etcd/member "$folder/member"
  fi
  sync -f "$folder"
  reset_node
  ;;
start)
  set_up_node
  install -d -m 700 /var/lib/etcd
  mv "$staged/member" /var/lib/etcd
  rm -rf "$staged"
  # The rest needs the Node, which the snapshot's ledger may not admit yet.
  run_kubeadm init --ignore-preflight-errors DirAvailable--var-lib-etcd \
    --skip-phases upload-config,mark-control-plane,bootstrap-token,kubelet-finalize,addon,show-join-command
  add_chains
  # The stack's own certificate has its rights from this, and the snapshot may lack it.
  kubectl create clusterrolebinding kubeadm:cluster-admins --clusterrole cluster-admin --group kubeadm:cluster-admins \
    --kubeconfig /etc/kubernetes/super-admin.conf --server "https://$(field .advertiseIp):6443" >&2 || true
  ;;
finish)
  run_kubeadm init phase upload-config all
  # Joining machines read the endpoint from what this publishes.
  run_kubeadm init phase bootstrap-token --skip-token-print
  ;;
commit)
  put "$folder/done" </dev/null
  # An earlier restore is committed again if the record is lost, which says nothing of one that is unfinished.
  grep -qsvxF -- "$(field .id)" "$state/restoring" || rm -f "$state/restoring"
  rm -f "$state/initializing"
  sync -f "$state"
  ;;
esac
