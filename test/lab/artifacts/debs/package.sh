#!/bin/bash
# usage: package.sh OUT TREE VERSION FOLDER PROGRAM...
# Makes a package in OUT from the files of TREE, with the programs added in FOLDER.
set -euo pipefail
umask 022
out=$1 tree=$2 version=$3 folder=$4
shift 4

cp -r "$tree" "$out/root"
chmod -R u=rwX,go=rX "$out/root"
"${0%/*}/../install-stripped.sh" "$out/root/$folder" "$@"
cat >>"$out/root/DEBIAN/control" <<END
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The lab <lab@lab.invalid>
END
# Not compressed, because every machine unpacks it as it boots.
dpkg-deb -Znone --root-owner-group --build "$out/root" "$out" >/dev/null
rm -r "$out/root"
