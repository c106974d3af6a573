# shellcheck shell=bash
programs /usr/sbin/ipset
