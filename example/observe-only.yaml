# A first rollout, as a Kustomize patch for controller-registration.yaml. See docs/install.md.
apiVersion: core.gardener.cloud/v1
kind: ControllerDeployment
metadata:
  name: shoot-care
helm:
  values:
    # Verdicts go to ShootHealth only. No Shoot is written, no node is touched, and the right to delete Machines is not granted.
    config:
      conditions: {target: none}
    overrides:
    # In these seeds, conditions are published, and repairs are announced but not made.
    - seedNames: [my-canary-seed]
      values:
        config:
          conditions: {target: extension}
          remediation: {mode: DryRun}
