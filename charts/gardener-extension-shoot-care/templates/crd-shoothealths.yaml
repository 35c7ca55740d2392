---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
    resources.gardener.cloud/keep-object: "true"
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shoothealths.care.extensions.gardener.cloud
spec:
  group: care.extensions.gardener.cloud
  names:
    kind: ShootHealth
    listKind: ShootHealthList
    plural: shoothealths
    shortNames:
    - sh
    singular: shoothealth
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="APIServerAvailable")].status
      name: APIServer
      type: string
    - jsonPath: .status.conditions[?(@.type=="ControlPlaneHealthy")].status
      name: Control
      type: string
    - jsonPath: .status.conditions[?(@.type=="ObservabilityComponentsHealthy")].status
      name: Observability
      type: string
    - jsonPath: .status.conditions[?(@.type=="SystemComponentsHealthy")].status
      name: System
      type: string
    - jsonPath: .status.conditions[?(@.type=="EveryNodeReady")].status
      name: Nodes
      type: string
    - jsonPath: .status.remediation.phase
      name: Remediation
      type: string
    - jsonPath: .status.findings[0].reason
      name: First cause
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ShootHealth is the verdict on one shoot. There is one per control-plane
          namespace, named "shoot".
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is what an operator asks for.
            properties:
              pauseRequests:
                description: PauseRequests pause remediation while there is at least
                  one. Each says why.
                items:
                  maxLength: 256
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
            type: object
          status:
            description: Status is the verdict, and all the state that thresholds
              and durations need.
            properties:
              conditions:
                description: Conditions are Gardener's five, and the extension's own
                  two while their feature is in use.
                items:
                  description: Condition holds the information about the state of
                    a resource based on health checks.
                  properties:
                    codes:
                      description: Well-defined error codes in case the condition
                        reports a problem.
                      items:
                        description: ErrorCode is a string alias.
                        type: string
                      type: array
                    lastTransitionTime:
                      description: Last time the condition transitioned from one status
                        to another.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: Last time the condition was updated.
                      format: date-time
                      type: string
                    message:
                      description: A human readable message indicating details about
                        the transition.
                      type: string
                    reason:
                      description: The reason for the condition's last transition.
                      type: string
                    status:
                      description: Status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: Type of the condition.
                      type: string
                  required:
                  - lastTransitionTime
                  - lastUpdateTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              findings:
                description: Findings are the causes behind every condition that is
                  not True; at most 200.
                items:
                  description: Finding is one cause.
                  properties:
                    check:
                      description: Check is the custom check that made the finding.
                      type: string
                    codes:
                      description: Codes are Gardener's error codes.
                      items:
                        description: ErrorCode is a string alias.
                        type: string
                      type: array
                    condition:
                      description: Condition is the condition that the finding counts
                        against.
                      type: string
                    kind:
                      description: Kind is the kind of the object at fault.
                      type: string
                    message:
                      description: Message says what is wrong, in one line.
                      type: string
                    name:
                      description: Name is the name of the object at fault.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, where that
                        is not the control-plane namespace.
                      type: string
                    origin:
                      description: Origin says whose custom check that is.
                      type: string
                    reason:
                      description: Reason names the kind of cause.
                      type: string
                    status:
                      description: Status is False, Unknown or Progressing, before
                        thresholds and pardons.
                      type: string
                  required:
                  - condition
                  - reason
                  - status
                  type: object
                type: array
              omittedFindings:
                description: OmittedFindings counts the findings that are not listed.
                format: int32
                type: integer
              remediation:
                description: Remediation says which nodes are not healthy, and what
                  is being done about them.
                properties:
                  healthyNodes:
                    description: HealthyNodes counts the healthy ones among them.
                    format: int32
                    type: integer
                  message:
                    description: Message explains the reason.
                    type: string
                  nodes:
                    description: Nodes are those that are not healthy; at most 200.
                    items:
                      description: NodeStatus is one node that is not healthy.
                      properties:
                        dryRun:
                          description: DryRun is true if the decision is only reported.
                          type: boolean
                        heldSince:
                          description: HeldSince is since when the node has been held
                            for reasons that nobody asked for, or its step has failed
                            to start.
                          format: date-time
                          type: string
                        mcmDeadline:
                          description: MCMDeadline is when machine-controller-manager
                            replaces the machine by itself.
                          format: date-time
                          type: string
                        message:
                          description: Message says what is wrong and what happens
                            next.
                          type: string
                        name:
                          description: Name is the node's name.
                          type: string
                        policy:
                          description: Policy is the name of the policy that the node
                            belongs to.
                          type: string
                        reason:
                          description: Reason is the guard that holds the node.
                          type: string
                        remediation:
                          description: Remediation is the name of the node's open
                            NodeRemediation.
                          type: string
                        since:
                          description: Since is when the node's clock started.
                          format: date-time
                          type: string
                        state:
                          description: State is Suspect, Due, Held, Remediating or
                            Exhausted.
                          type: string
                        step:
                          description: Step is the step that runs, or would run next.
                          type: string
                        symptom:
                          description: Symptom is the condition and status whose clock
                            runs, as in Ready=Unknown.
                          type: string
                        uid:
                          description: UID tells the node from a later one of the
                            same name.
                          type: string
                      required:
                      - name
                      - since
                      - state
                      type: object
                    type: array
                  observedNodes:
                    description: ObservedNodes counts the nodes that a policy looks
                      after.
                    format: int32
                    type: integer
                  omittedNodes:
                    description: OmittedNodes counts the unhealthy nodes that are
                      not listed.
                    format: int32
                    type: integer
                  outage:
                    description: Outage is the current or the last time in which nodes
                      had no fair chance to report.
                    properties:
                      endedAt:
                        description: EndedAt is absent while the outage goes on.
                        format: date-time
                        type: string
                      reason:
                        description: Reason is the guard that held.
                        type: string
                    required:
                    - reason
                    type: object
                  phase:
                    description: Phase is Enabled, Remediating, Paused or Disabled.
                    type: string
                  reason:
                    description: Reason is the guard that holds the whole shoot, or
                      DryRun.
                    type: string
                  storms:
                    description: Storms are the mass failures that go on, or whose
                      cooldown does.
                    items:
                      description: Storm is a time in which too few of a policy's
                        nodes were healthy.
                      properties:
                        endedAt:
                          description: EndedAt is absent while the storm goes on.
                          format: date-time
                          type: string
                        policy:
                          description: Policy is the policy's name.
                          type: string
                        zone:
                          description: Zone is set if the storm was in one zone only.
                          type: string
                      required:
                      - policy
                      type: object
                    type: array
                  warnings:
                    description: Warnings name steps that would outlast machine-controller-manager's
                      patience.
                    items:
                      type: string
                    type: array
                required:
                - phase
                type: object
            type: object
        required:
        - metadata
        type: object
        x-kubernetes-validations:
        - message: the name must be shoot
          rule: self.metadata.name == 'shoot'
    served: true
    storage: true
    subresources:
      status: {}
