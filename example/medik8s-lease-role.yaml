# Apply this in the shoot, together with the remediator that a policy's `template` step names.
#
# While a remediator works on a node, shoot-care holds the Lease medik8s-leases/node-<name>, so that other medik8s
# operators leave the node alone. Gardener lets an extension grant itself rights only in a few namespaces or in all of
# them. This Role gives shoot-care the right in this one namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: medik8s-leases
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shoot-care
  namespace: medik8s-leases
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shoot-care
  namespace: medik8s-leases
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: shoot-care
subjects:
- kind: ServiceAccount
  name: shoot-care
  namespace: kube-system
