apiVersion: v2
name: gardener-extension-shoot-care
description: Computes the health conditions of a seed's shoots, and repairs their nodes.
type: application
# make generate takes both from the file VERSION.
version: 0.2.0
appVersion: v0.2.0
