#!/bin/sh
# Takes a step's command and its input, and runs nothing. A join leaves its input where the API finds it.
set -eu
case $* in
  *'/run.sh join')
    cat >"/joins/.$$"
    # So that joins overlap, and hold their connections open.
    sleep 1
    mv "/joins/.$$" "/joins/$$"
    ;;
  *) cat >/dev/null ;;
esac
