#!/bin/bash
# Restarts this machine's etcd members with the wanted flags, and goes back if etcd does not work with them.
# shellcheck source=scripts/node/serving.sh
. "${0%/*}/serving.sh"
# shellcheck source=scripts/node/static-pods.sh
. "${0%/*}/static-pods.sh"
# shellcheck source=scripts/node/trial.sh
. "${0%/*}/trial.sh"
main=$manifests/etcd.yaml events=$manifests/etcd-events.yaml
quota=$(field '.flags["quota-backend-bytes"]')

# Edited, because the installed kubeadm may be that of an upgrade, with another etcd.
main_manifest() {
  local name value text
  text=$(cat "$main")
  while read -r name value; do
    grep -qxF -- "    - --$name=$value" <<<"$text" ||
      text=$(sed -e "/^    - --$name=/d" -e "s|^    - etcd$|&\n    - --$name=$value|" <<<"$text")
  done < <(field '.flags | to_entries[] | "\(.key) \(.value)"')
  echo "$text"
}

events_manifest() {
  [[ ! -e $events ]] || sed -E "s|(--listen-metrics-urls=)[^\"]*|\1$(field .eventsMetricsUrl)|" "$events"
}

write_manifests() {
  put "$main" <<<"$new_main"
  [[ ! -e $events ]] || put "$events" <<<"$new_events"
}

refuse_small_quota() {
  local size now
  size=$(stat -c %s /var/lib/etcd/member/snap/db) now=$(sed -n 's/.*--quota-backend-bytes=//p' "$main")
  ((quota >= ${now:-2 << 30} || size < quota * 8 / 10)) ||
    fail "etcd holds $((size >> 20)) MiB, too much for the lower quota. Set controlPlane.etcd.quotaGb back, or run \`npm run cluster -- etcd reclaim\` first."
}

runs_anew() { pgrep --ns 1 --nslist net -f "etcd .*--quota-backend-bytes=$quota( |$)" >/dev/null && etcd_answers; }

undo_trial
new_main=$(main_manifest) new_events=$(events_manifest)
[[ $new_main != "$(cat "$main")" || $new_events != "$(cat "$events" 2>/dev/null)" ]] || exit 0
refuse_small_quota
begin_trial "$main" "$events"
trap 'undo_trial; systemctl start kubelet' EXIT
if [[ $(field .gently) == true ]]; then restart_etcd write_manifests; else write_manifests; fi
(await 240 "etcd with its new settings" runs_anew) ||
  fail "etcd does not work with its new settings, so it has the old ones back. Its log is in /var/log/pods."
end_trial
[[ $(field .gently) == false ]] || await_api_server
