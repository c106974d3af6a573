# shellcheck shell=bash
# Reads and changes the SANs of a control plane's certificates. Needs the input's lifetimeSeconds.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"
pki=/etc/kubernetes/pki
# The first and the second interface's address, as SANs. It exists only while there is a second.
addresses=$state/addresses

# Those of the certificate on standard input, a line each, as DNS:NAME or IP:ADDRESS.
sans() { openssl x509 -noout -ext subjectAltName | sed -n '2{s/ Address//g;s/ //g;s/,/\n/g;p}' | sort -u; }

with_addresses() { { cat && if [[ -e $addresses ]]; then cat "$addresses"; fi; } | sort -u; }

# Usage: issue NAME COMMON_NAME SANS. With the old key, one rename swaps the pair, and programs load it as they run.
issue() {
  local file=$pki/$1 usage=serverAuth certificate
  [[ $1 != etcd/* ]] || usage+=,clientAuth
  certificate=$(openssl req -new -key "$file.key" -subj "/CN=$2" |
    openssl x509 -req -days "$(field '.lifetimeSeconds / 86400 | ceil')" -CA "${file%/*}/ca.crt" \
      -CAkey "${file%/*}/ca.key" -extfile <(printf '%s\n' 'basicConstraints = critical, CA:FALSE' \
        'keyUsage = critical, digitalSignature, keyEncipherment' "extendedKeyUsage = $usage" \
        "subjectAltName = ${3//$'\n'/,}"))
  [[ $1 != apiserver ]] || certificate+=$'\n'$(cat "$pki/chain.crt" 2>/dev/null || true)
  put "$file.crt" <<<"${certificate%$'\n'}"
}

# After a rotation, pods and kubelets that know only an earlier CA need its signature on the present one.
add_chains() {
  local file text
  [[ -e $pki/chain.crt ]] || return 0
  for file in "$pki"/apiserver{,-kubelet-client}.crt; do
    text=$(openssl x509 -in "$file" && cat "$pki/chain.crt")
    [[ $text == "$(<"$file")" ]] || put "$file" <<<"$text"
  done
}

# Usage: trust_cas KUBECONFIG... kubeadm gives them only the first of the trusted CAs.
trust_cas() {
  local file text
  for file; do
    [[ -s $file ]] || continue
    text=$(sed "s|\(certificate-authority-data:\) .*|\1 $(base64 -w0 "$pki/ca.crt")|" "$file")
    [[ $text == "$(<"$file")" ]] || put "$file" <<<"$text"
  done
}

# Usage: set_sans NAME SANS. Issues nothing if they are the same.
set_sans() {
  local file=$pki/$1.crt
  [[ $2 != "$(sans <"$file")" ]] || return 0
  issue "$1" "$(openssl x509 -in "$file" -noout -subject -nameopt multiline | sed -n 's/^ *commonName *= //p')" "$2"
}

# Usage: edit_sans FILTER... Passes the SANs of each certificate that names this machine through the filter.
edit_sans() {
  local name
  for name in etcd/peer etcd/server apiserver; do
    [[ ! -s $pki/$name.crt ]] || set_sans "$name" "$(sans <"$pki/$name.crt" | "$@")"
  done
}
