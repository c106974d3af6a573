# shellcheck shell=bash
programs /usr/bin/{redis-server,redis-cli}
mkdir data
chown 999:999 data
