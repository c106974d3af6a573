# shellcheck shell=bash
ln -s usr/local/bin/webhook .
