apiVersion: v2
name: argo-cd
description: The lab's stand-in for Argo CD's chart, with the same value paths and object names.
version: 10.1.1
appVersion: v3.4.4
