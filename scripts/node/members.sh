#!/bin/bash
# Prints the names of etcd's members, a line each. It fails unless this machine's own member is part of a quorum.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

ask_etcd v3/cluster/member/list --data '{"linearizable": true}' | jq -r '.members[].name // empty'
