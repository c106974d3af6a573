# shellcheck shell=bash
# The chart names these paths.
mkdir opt
mv usr/local/bin opt/
