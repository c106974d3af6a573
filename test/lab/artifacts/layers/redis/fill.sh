# shellcheck shell=bash
programs /usr/bin/{redis-server,redis-cli,getent}
ln -s redis-server usr/bin/redis-sentinel
mkdir data
chown 999:999 data
