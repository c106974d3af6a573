apiVersion: v2
name: flannel
description: The lab's stand-in for flannel's chart, with the same value paths and object names.
version: v0.28.9
appVersion: v0.28.9
