# shellcheck shell=bash
# The chart copies it from here.
mv usr/local/bin/flannel .
