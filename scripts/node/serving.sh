# shellcheck shell=bash
# Whether a control plane's programs serve as their manifests say. Needs the input's advertiseIp and readyPath.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"

# Usage: flags_of PROGRAM, as its manifest has them.
flags_of() {
  kubectl patch --local -f "$manifests/$1.yaml" --type merge -p '{}' -o json |
    jq -r '.spec.containers[0].command[1:][] | gsub("[$][$]"; "$")'
}

# Usage: runs_with PROGRAM FLAGS
runs_with() {
  local process
  for process in $(grep -lsx "${1:0:15}" /proc/[0-9]*/comm || true); do
    [[ $(tr '\0' '\n' <"${process%/*}/cmdline" | grep '^--') != "$2" ]] || return 0
  done
  return 1
}

# Usage: serves PROGRAM FLAGS
serves() {
  local address ask=(curl -fs -o /dev/null --max-time 5)
  address=$(field .advertiseIp)
  runs_with "$@" && case $1 in
  # These two make their own certificates.
  kube-controller-manager) "${ask[@]}" --insecure https://127.0.0.1:10257/healthz ;;
  kube-scheduler) "${ask[@]}" --insecure https://127.0.0.1:10259/healthz ;;
  *)
    "${ask[@]}" --cacert "$pki/ca.crt" "https://$address:6443$(field .readyPath)" &&
      [[ $(timeout 5 openssl s_client -connect "$address:6443" </dev/null 2>/dev/null | sans 2>/dev/null) == \
        "$(sans <"$pki/apiserver.crt")" ]]
    ;;
  esac
}

await_api_server() {
  await 300 "the API server to be ready with its new settings" serves kube-apiserver "$(flags_of kube-apiserver)"
}

# One file for each start of the program since its manifest was written. The kubelet deletes the older ones.
logs_of() { find /var/log/pods -path "*/kube-system_$1-*/$1/*.log" -newer "$manifests/$1.yaml" -printf '%T@ %p\n'; }

# Usage: serves_or_crashes PROGRAM FLAGS
serves_or_crashes() {
  starts=$({ echo "${starts-}" && logs_of "$1" | cut -d ' ' -f 2; } | sort -u)
  (($(grep -c . <<<"$starts") < 5)) || fail "$1 keeps ending."
  # Twice, because some arguments are read only after a program has begun to serve.
  serves "$@" && sleep 3 && serves "$@"
}

# Usage: await_new PROGRAM, whose manifest has changed. If it does not work, this shows the end of its log.
await_new() {
  (await 240 "$1 to be ready" serves_or_crashes "$1" "$(flags_of "$1")") && return
  logs_of "$1" | sort -n | cut -d ' ' -f 2 | xargs -r tail -qn 2 | tail -n 4 | cut -d ' ' -f 4- >&2 || true
  return 1
}
