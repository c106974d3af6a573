# shellcheck shell=bash
programs /usr/bin/{etcd,etcdctl,etcdutl}
mv usr/bin/{etcdctl,etcdutl} usr/local/bin/
