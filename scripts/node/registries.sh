#!/bin/bash
# Gives containerd and the kubelet the registries' mirrors and logins. Input: {registryFiles?}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
list=$state/registry-files

paths=$(field '.registryFiles // {} | keys[]')
before=$(cat "$list" 2>/dev/null) || true
# Listed before they are written, so that none is ever forgotten.
put "$list" <<<"$before $paths"
put_files registryFiles
for path in $before; do
  grep -qxF "$path" <<<"$paths" && continue
  rm -f "$path"
  # containerd would take an empty folder for the registry's settings.
  rmdir "${path%/*}" 2>/dev/null || true
done
put "$list" <<<"$paths"
