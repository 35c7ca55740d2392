# Has Self Node Remediation reboot a node before its machine is replaced. Install that operator and its template in the
# shoot, and example/medik8s-lease-role.yaml, but no NodeHealthCheck. The 3m and 6m leave time for the replacement before
# MCM's own, at 10m.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: reboot-first
    unhealthyConditions:
    - {type: Ready, status: "False", duration: 3m}
    - {type: Ready, status: Unknown, duration: 3m}
    steps:
    - template:
        apiVersion: self-node-remediation.medik8s.io/v1alpha1
        kind: SelfNodeRemediationTemplate
        namespace: medik8s
        name: reboot
      timeout: 6m
    - {replaceMachine: {}, timeout: 20m}
