#!/bin/bash
# usage: flat.sh OUT [PACKAGE...]
# Makes an unsigned flat apt repository. The packages lose their compression, which would slow every machine's boot.
set -euo pipefail
cd "$1"
shift

for deb; do
  dpkg-deb --raw-extract "$deb" unpacked
  dpkg-deb -Znone --build unpacked "${deb##*/}" >/dev/null
  rm -rf unpacked
done
apt-ftparchive packages . >Packages
release=$(apt-ftparchive release .)
echo "$release" >Release
