# shellcheck shell=bash
# kubeadm's DaemonSet names the full path, so the wrapper has to take the program's place.
mkdir -p usr/bin
mv usr/local/bin/kube-proxy usr/bin/
ln -s /lab/kube-proxy usr/local/bin/
