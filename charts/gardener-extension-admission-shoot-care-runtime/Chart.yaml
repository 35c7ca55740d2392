apiVersion: v2
name: gardener-extension-admission-shoot-care-runtime
description: The webhook that validates a Shoot's CareConfig. For the cluster in which gardener-apiserver runs.
type: application
# make generate takes both from the file VERSION.
version: 0.2.0
appVersion: v0.2.0
