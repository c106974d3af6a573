# shellcheck shell=bash
# Puts busybox's commands on the PATH. Later layers replace some with the full programs.
mkdir -p usr/bin
for applet in $(chroot "$DEBIAN" busybox --list); do ln -s /lab/busybox "usr/bin/$applet"; done
