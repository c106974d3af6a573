#!/bin/bash
# usage: repository.sh OUT FOLDER...
# Makes a flat apt repository of the packages in the folders, signed with a key that is then thrown away.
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
gpg --quiet --batch --passphrase '' --quick-generate-key 'The lab <lab@lab.invalid>' ed25519 sign never
gpg --armor --export >Release.key
gpg --clearsign <Release >InRelease
gpg --armor --detach-sign <Release >Release.gpg
