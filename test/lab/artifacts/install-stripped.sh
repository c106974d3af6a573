#!/bin/bash
# usage: install-stripped.sh FOLDER PROGRAM...
# strip fails on some of conda-forge's programs that have no symbols anyway, so only those with symbols go through it.
set -euo pipefail
folder=$1
shift

for program; do
  strip=()
  if [[ $(readelf --sections "$program" 2>/dev/null) == *.symtab* ]]; then strip=(--strip); fi
  install "${strip[@]}" -D -t "$folder" "$program"
done
