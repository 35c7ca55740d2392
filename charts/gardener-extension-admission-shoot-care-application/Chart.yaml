apiVersion: v2
name: gardener-extension-admission-shoot-care-application
description: The rights that the CareConfig webhook needs in the garden.
type: application
# make generate takes both from the file VERSION.
version: 0.2.0
appVersion: v0.2.0
