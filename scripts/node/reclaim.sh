#!/bin/bash
# Drops etcd's old revisions, or gives this member's free space back to the disk. Input: {action, port}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
etcd_port=$(field .port)

if [[ $(field .action) == defragment ]]; then
  ask_etcd v3/maintenance/defragment --max-time 900 --data '{}' >&2
  exit
fi
order=$(ask_etcd v3/kv/range --data '{"key": "AA=="}' | jq -c '{revision: .header.revision, physical: true}')
reply=$(ask_etcd v3/kv/compaction --max-time 900 --no-fail --data "$order")
# A full etcd has no new revision since the last attempt.
[[ $reply == *'"header"'* || $reply == *'has been compacted'* ]] || fail "etcd did not compact its history: $reply"
