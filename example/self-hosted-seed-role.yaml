# For the garden, if a seed is a self-hosted shoot. Gardener's authorizer refuses these lists to an extension there.
# docs/permissions.md says how to bind the role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: extensions.gardener.cloud:shoot-care:self-hosted-seed
rules:
- apiGroups: [core.gardener.cloud]
  resources: [shoots, controllerinstallations]
  verbs: [list, watch]
