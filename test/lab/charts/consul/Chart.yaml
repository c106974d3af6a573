apiVersion: v2
name: consul
description: Consul servers, one to a node, with no storage. Written for the lab; it is not HashiCorp's chart.
version: 0.1.0
appVersion: 1.7.3
