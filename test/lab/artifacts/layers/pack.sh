#!/bin/bash
# usage: DEBIAN=FOLDER pack.sh OUT RECIPE [PROGRAM...]
# Makes OUT/layer.tar and OUT/digest. The layer holds the programs (in /usr/local/bin), the folder RECIPE/files,
# and whatever RECIPE/fill.sh adds: that runs inside the layer and can call the functions below.
set -euo pipefail
umask 022
out=$1 recipe=$2
shift 2

# copy PATH...: takes files from Debian, following links.
copy() {
  local path
  for path; do
    mkdir -p ".${path%/*}"
    chroot "$DEBIAN" cat "$path" >".$path"
    chmod 755 ".$path"
  done
}

# libraries PROGRAM...: lists what the programs load. /lib is a link, which a layer must not replace with a folder.
libraries() {
  local program
  for program; do chroot "$DEBIAN" ld.so --list "$program"; done |
    grep -o '/[^ ]*' | sed 's|^/lib|/usr/lib|' | sort -u
}

# programs PATH...: takes programs from Debian, with the libraries that the base layer lacks.
programs() {
  local needed
  mapfile -t needed < <(libraries "$@" | grep -Ev '/(ld[-.][^/]*|lib(c|m|resolv)\.so\.[0-9]+)$')
  copy "$@" "${needed[@]}"
}

export -f copy libraries programs

mkdir "$out/root"
cd "$out/root"
if [[ -d $recipe/files ]]; then cp -r "$recipe/files/." . && chmod -R u=rwX,go=rX .; fi
"${0%/*}/../install-stripped.sh" usr/local/bin "$@"
if [[ -e $recipe/fill.sh ]]; then bash -euo pipefail "$recipe/fill.sh"; fi

# Not compressed, because the machines that pull it share the host's processors.
tar --create --sort=name --mtime=@0 --numeric-owner . | tee ../layer.tar | openssl sha256 -r | cut -c-64 >../digest
rm -r "$out/root"
