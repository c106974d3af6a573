# shellcheck shell=bash
programs /usr/bin/{etcd,etcdctl,etcdutl}
# Where the real image has them. The wrapper is ahead of them on the path.
mkdir -p usr/local/bin
mv usr/bin/{etcd,etcdctl,etcdutl} usr/local/bin/
