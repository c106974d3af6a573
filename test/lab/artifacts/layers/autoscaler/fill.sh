# shellcheck shell=bash
ln -s usr/local/bin/cluster-autoscaler .
