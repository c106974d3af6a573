#!/bin/bash
# Applies the user's `setup`, once. What has worked is not done again after a failure. Input: {setup}.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"
finished=$state/setup-steps
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

write_files() {
  local index
  for ((index = 0; index < $(field '.setup.files | length'); index++)); do
    file() { field -j ".setup.files | to_entries[$index] | $1"; }
    file .value.content | put "$(file .key)" "$(file .value.mode)" || return
  done
}

set_sysctls() {
  local file=/etc/sysctl.d/95-kubeadm-aws-setup.conf
  field '.setup.sysctls | to_entries[] | "\(.key) = \(.value)"' | put "$file" 644 && sysctl -q -p "$file"
}

install_packages() {
  local packages apt=(with_proxy timeout 900 apt-get -q -o DPkg::Lock::Timeout=300 -o Acquire::Retries=2)
  mapfile -t packages < <(field '.setup.packages[]')
  ((${#packages[@]} > 0)) || return 0
  "${apt[@]}" update &&
    "${apt[@]}" install -y --no-install-recommends --no-remove -o Dpkg::Options::=--force-confold "${packages[@]}"
}

# From a file, since anyone on the machine can read a command line.
run_command() { HOME=/root with_proxy bash -eo pipefail <(field ".setup.commands[$1]"); }

# Usage: once NAME COMMAND...
once() {
  ! grep -qsxF "$1" "$finished" || return 0
  echo "Applying setup.$1." >&2
  "${@:2}" </dev/null >&2 || fail "setup.$1 failed with status $?, so the machine does not join. Mend it, or revert the edit."
  sync
  echo "$1" >>"$finished"
}

! grep -qsx all "$finished" || exit 0
once files write_files
once sysctls set_sysctls
once packages install_packages
for ((number = 0; number < $(field '.setup.commands | length'); number++)); do
  once "commands[$number]" run_command "$number"
done
# If it has changed containerd's settings, the installation before the join keeps that, and puts ours on top.
if [[ $(find /etc/containerd -name certs.d -prune -o -type f -newer "$state/installed" -print) ]]; then
  put "$state/containerd-base.toml" </etc/containerd/config.toml
  : >"$state/installed"
fi
echo all >>"$finished"
