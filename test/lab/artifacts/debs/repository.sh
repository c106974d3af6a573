#!/bin/bash
# usage: [RENEWED_KEY=FILE] repository.sh OUT FOLDER...
# Makes a flat apt repository of the packages in the folders, signed with a key that is then thrown away.
# With RENEWED_KEY it is one that has ended: its copy of the key has expired, and a renewed copy goes to FILE.
set -euo pipefail
out=$1
shift

architecture=$(dpkg --print-architecture)
mkdir -p "$out/$architecture"
cd "$out"
for folder; do ln "$folder"/*.deb "$architecture/"; done
apt-ftparchive --no-md5 --no-sha1 --no-sha512 packages "$architecture" >Packages
release=$(apt-ftparchive release .)
echo "$release" >Release

GNUPGHOME=$(mktemp -d)
export GNUPGHOME
trap 'gpgconf --kill gpg-agent; rm -rf "$GNUPGHOME"' EXIT
gpg=(gpg --quiet --batch) made=() life=never
if [[ ${RENEWED_KEY-} ]]; then made=(--faked-system-time "$(date -d '2 years ago' +%s)") life=1y; fi
"${gpg[@]}" "${made[@]}" --passphrase '' --quick-generate-key 'The lab <lab@lab.invalid>' ed25519 sign "$life"
"${gpg[@]}" --armor --export >Release.key
if [[ ${RENEWED_KEY-} ]]; then
  "${gpg[@]}" --quick-set-expire "$("${gpg[@]}" --with-colons --list-keys | awk -F: '$1 == "fpr" { print $10 }')" never
  mkdir -p "${RENEWED_KEY%/*}"
  "${gpg[@]}" --armor --export >"$RENEWED_KEY"
fi
"${gpg[@]}" --clearsign <Release >InRelease
"${gpg[@]}" --armor --detach-sign <Release >Release.gpg
