# shellcheck shell=bash
# The chart's script looks up the Redis servers with getent.
programs /usr/sbin/haproxy /usr/bin/getent
