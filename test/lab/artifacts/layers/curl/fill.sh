# shellcheck shell=bash
programs /usr/bin/curl
mkdir -p etc/ssl/certs
cat "$DEBIAN"/usr/share/ca-certificates/mozilla/*.crt >etc/ssl/certs/ca-certificates.crt
