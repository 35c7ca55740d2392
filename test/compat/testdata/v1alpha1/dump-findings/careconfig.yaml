apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: pools
  resources: {apiVersion: v1, kind: Node}
  failed: self.metadata.name == 'gpu-2'
