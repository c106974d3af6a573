# shellcheck shell=bash disable=SC2154 # the variables are from lib.sh
# Reads, starts and stops a control plane's static pods.

# The image that the installed kubeadm would run etcd from.
etcd_image() { kubeadm config images list --kubernetes-version "$(kubeadm version -o short)" | grep /etcd:; }

image_of() { sed -n 's/^ *image: //p' "$manifests/$1.yaml"; }

# Starts the Events etcd's pod if the input has one. It runs the same image as kubeadm's etcd.
put_events_manifest() {
  local image
  [[ $(field 'has("eventsPod")') == true ]] || return 0
  image=$(etcd_image)
  # shellcheck disable=SC2016 # jq's variable
  field --arg image "$image" '.eventsPod | .spec.containers[0].image = $image' | put "$manifests/etcd-events.yaml"
}

ended() { [[ -z $(ps -o pid= -p "$1") ]]; }

# Usage: stop_programs PATTERN [AGE] [GRACE]. Stops those that have run for at least AGE seconds, and kills them after
# GRACE, as the kubelet would: an etcd can hang once it has handed over its leadership. The kubelet starts them again.
stop_programs() {
  local processes
  # Only in the host's network, which spares a control plane that someone runs in pods.
  if processes=$(pgrep -d , --ns 1 --nslist net --older "${2:-0}" -x "$1"); then
    tr , '\n' <<<"$processes" | xargs kill || true
    (await "${3:-60}" "$1 to stop" ended "$processes") || tr , '\n' <<<"$processes" | xargs kill -KILL || true
    await 60 "$1 to end" ended "$processes"
  fi
}

# Of the API server that runs, or 0.
shutdown_delay() {
  local flag='--shutdown-delay-duration=([0-9]+)s'
  if [[ $(pgrep --ns 1 --nslist net -ax kube-apiserver) =~ $flag ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

# How long it may take to end: after its delay, the requests in flight get a minute.
api_server_grace() { echo $(($(shutdown_delay) + 65)); }

# Comes before the two below. The API server spends most of its delay first, because the pods of a Node whose
# kubelet is silent for 50 s are taken out of their Services.
stop_kubelet() {
  local head_start=$(($(shutdown_delay) - 20))
  stopping=
  if ((head_start > 0)) && stopping=$(pgrep -d , --ns 1 --nslist net -x kube-apiserver); then
    echo "Waiting for the load balancers to turn away." >&2
    tr , '\n' <<<"$stopping" | xargs kill || true
    sleep "$head_start"
  fi
  systemctl stop kubelet
}

# After its package or its files have changed.
start_kubelet() {
  sync -f /var/lib/kubelet
  systemctl daemon-reload
  systemctl enable --quiet kubelet
  systemctl restart kubelet
  await 120 "the kubelet to start" curl -fs -o /dev/null --max-time 5 http://127.0.0.1:10248/healthz
}

# With the kubelet stopped. The API server leaves the load balancers before it ends.
stop_kubernetes() {
  stop_programs 'kube-(contr|sched).*'
  # A second signal would end it at once.
  [[ ! ${stopping-} ]] || (await "$(api_server_grace)" "kube-apiserver to stop" ended "$stopping") || true
  stop_programs kube-apiserver 0 "$(api_server_grace)"
}

# And then etcd, which hands over its leadership.
stop_control_plane() {
  stop_kubernetes
  stop_programs etcd 0 10
}

etcd_answers() { curl -fs -o /dev/null --max-time 5 'http://127.0.0.1:2381/health?exclude=NOSPACE'; }

# Usage: restart_etcd COMMAND... The command changes the manifests.
restart_etcd() {
  stop_kubelet
  "$@"
  stop_control_plane
  systemctl start kubelet
}
