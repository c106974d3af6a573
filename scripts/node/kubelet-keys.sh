#!/bin/bash
# Has a machine's kubelet and sshd trust the cluster's present keys, and gets the kubelet certificates from the present CA.
# shellcheck source=scripts/node/certificates.sh
. "${0%/*}/certificates.sh"
bootstrap=/etc/kubernetes/bootstrap-kubelet.conf
serving=/var/lib/kubelet/pki/kubelet-server-current.pem
# Until the kubelet has been restarted, which also has it fetch every pod's token again.
owed=$state/kubelet-keys-owed

# Usage: set_logins USER KEYS_TO_ADD
set_logins() {
  local file text
  file=$(getent passwd "$1" | cut -d : -f 6)/.ssh/authorized_keys
  [[ -e $file ]] || return 0
  # As the user, so that nothing in their home can send root's read or write elsewhere.
  text=$(runuser -u "$1" -- cat "$file" | { grep -vFf <(field '.logins[][] | split(" ")[1]') || true; })
  # shellcheck disable=SC2016 # the inner shell's variable
  printf '%s\n' "$text" "$2" | sed '/^$/d' |
    runuser -u "$1" -- sh -c 'umask 077 && cat >"$0.new" && sync "$0.new" && mv "$0.new" "$0"' "$file"
}

is_current() { openssl verify -no-CApath -no-CAstore -CAfile <(field -j .ca | openssl x509) "$1" >/dev/null 2>&1; }

# A kubelet with its old certificate is better than one with none.
put_back() {
  local link
  rm -f "$bootstrap"
  for link in "$kubelet_certificate" "$serving"; do
    if [[ ! -s $link && -e $link.before ]]; then
      mv "$link.before" "$link"
      systemctl restart kubelet
    fi
    rm -f "$link.before"
  done
}

# cloud-init gives root the key too, with a command that only says whom to log in as.
[[ $(field .user) == root ]] || set_logins root ""
set_logins "$(field .user)" "$(field '.logins.trusted[]')"

trap put_back EXIT
put_back
stale=()
is_current "$kubelet_certificate" || stale+=("$kubelet_certificate")
[[ ! -e $serving ]] || is_current "$serving" || stale+=("$serving")
((${#stale[@]} > 0)) || [[ -e $owed ]] || ! cmp -s "$pki/ca.crt" <(field -j .ca) || exit 0

put "$owed" </dev/null
systemctl stop kubelet
field -j .ca | put "$pki/ca.crt"
trust_cas /etc/kubernetes/kubelet.conf
field -j .bootstrap | put "$bootstrap"
for link in "${stale[@]}"; do [[ ! -e $link ]] || mv "$link" "$link.before"; done
systemctl start kubelet
for link in "${stale[@]}"; do
  await 120 "the kubelet's ${link##*/}" test -s "$link"
  is_current "$link" || fail "The controller manager still signs with another CA. Run \`pulumi up\` again."
done
rm "$owed"
sync -f "$state"
