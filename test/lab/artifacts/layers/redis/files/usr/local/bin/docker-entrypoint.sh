#!/bin/sh
# As with the official image, arguments that begin with a flag are the server's.
case ${1--} in -*) set -- redis-server "$@" ;; esac
exec "$@"
