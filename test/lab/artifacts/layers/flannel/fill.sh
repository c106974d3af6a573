# shellcheck shell=bash
programs /usr/bin/{bash,jq,ip} /usr/sbin/bridge
