#!/bin/bash
# Runs for the life of a scaling pool's machine: joins the cluster, and comes back if its Node is lost.
# components/model/kubeadm/self-join.ts makes its input.
# shellcheck source=scripts/node/aws.sh
. "${0%/*}/aws.sh"
here=${0%/*} joined=$state/joined log=/var/log/kubeadm-aws/self-join.log

kubectl() { command kubectl --kubeconfig /etc/kubernetes/kubelet.conf --request-timeout 20s "$@"; }

# Prints the input of join.sh.
filled_in() {
  local token identity
  token=$(bash "$here/sign-in.sh" <<<"$input") && identity=$(metadata dynamic/instance-identity/document) || return
  printf '%s\n' "$input" "$identity" "\"$token\"" | jq -s '(.[1] + {token: .[2]}) as $own
    | .[0] | (.name, .config, .files[]) |= gsub("@(?<key>\\w+)@"; $own[.key])'
}

# Usage: stored KUBECONFIG. Prints what the cluster keeps for this machine, as {registryFiles, setup}.
stored() {
  kubectl --kubeconfig "$1" get secret "$(field .secret)" --namespace kube-system --output json |
    jq -e --arg key "$(field .setupKey)" '.data | map_values(@base64d | fromjson) | {registryFiles, setup: .[$key]}'
}

# Usage: with_stored INPUT. Applies the user's setup, and prints the input with the registries in it.
with_stored() {
  local more sign_in=/run/kubeadm-aws-sign-in.conf
  jq -j '.files[]' <<<"$1" | put "$sign_in" && more=$(stored "$sign_in") && rm "$sign_in" || return
  if [[ $(field 'has("setupKey")') == true ]]; then
    jq -e .setup <<<"$more" >/dev/null || fail "The cluster does not have this machine's setup. Run \`pulumi up\`."
    bash "$here/setup.sh" <<<"$more" || return
  fi
  # A long setup can outlast the token.
  { filled_in && echo "$more"; } | jq -s add
}

join() {
  local arguments setup
  mapfile -t arguments <"$here/arguments"
  bash "$here/install.sh" "${arguments[@]}" && setup=$(filled_in) && setup=$(with_stored "$setup") &&
    bash "$here/run.sh" join <<<"$setup" &&
    rm -f /etc/kubernetes/{discovery,bootstrap-kubelet}.conf && jq -r .name <<<"$setup" | put "$joined"
}

# Over the connection that already proves who it is, so that `cluster -- ssh` can pin its key.
publish() {
  kubectl annotate node "$name" --overwrite \
    "kubeadm-aws/ssh=$(field .sshUser) $(cut -d ' ' -f 1,2 /etc/ssh/ssh_host_ed25519_key.pub)" \
    "$(field .publicIpAnnotation)=$(metadata meta-data/public-ipv4 2>/dev/null)"
}

# With no answer, the files stay as they are.
follow_registries() { local now && now=$(cat) && [[ $now ]] && bash "$here/registries.sh" <<<"$now"; }

# Empty if it has no Node. Fails if the API does not say.
node_uid() { kubectl get node "$name" --ignore-not-found --output 'jsonpath={.metadata.uid}'; }

install -d -m 700 "${log%/*}"
if [[ ! -e $joined ]] && ! join >"$log" 2>&1; then
  # `pulumi up` reads the console, which is all that a machine without a Node has to speak through.
  { echo 'joining failed' && tail -n 20 "$log" | cut -c -300; } | sed 's/^/kubeadm-aws: /' | tee -a /dev/console
  exit 1
fi

# A restore can lose its Node, or bring back an earlier one with another pod range.
name=$(<"$joined") rounds=0 own=
while :; do
  if [[ ! $own ]] && (await 30 "its Node" publish); then own=$(node_uid) || true; fi
  sleep 60
  uid=$(node_uid) || continue
  if ((rounds++ % 5 == 0)); then stored /etc/kubernetes/kubelet.conf | follow_registries || true; fi
  if [[ $uid ]]; then
    [[ ! $own || $uid == "$own" ]] || systemctl reboot
  # Only when the old Node's pods are gone, flannel's among them.
  elif sleep 75 && uid=$(node_uid) && [[ ! $uid ]]; then
    bash "$here/register.sh" <<<'{}'
    own=
  fi
done
