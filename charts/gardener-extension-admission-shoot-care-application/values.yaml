# gardener-operator fills this in, and brings the ServiceAccount. Without it, the chart makes a ServiceAccount in the
# release's namespace.
gardener: {}
