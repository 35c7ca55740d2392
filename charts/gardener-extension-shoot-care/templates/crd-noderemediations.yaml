---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
    resources.gardener.cloud/keep-object: "true"
    controller-gen.kubebuilder.io/version: v0.21.0
  name: noderemediations.care.extensions.gardener.cloud
spec:
  group: care.extensions.gardener.cloud
  names:
    kind: NodeRemediation
    listKind: NodeRemediationList
    plural: noderemediations
    shortNames:
    - nr
    singular: noderemediation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.nodeName
      name: Node
      type: string
    - jsonPath: .spec.policy
      name: Policy
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.steps[-1:].kind
      name: Step
      type: string
    - jsonPath: .status.steps[-1:].state
      name: State
      type: string
    - jsonPath: .spec.startedAt
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodeRemediation is one repair of one node: its state machine and its audit trail. It has no status subresource, so
          that its one writer creates and restores it in a single write.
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
            description: Spec is the decision, as it was taken.
            properties:
              conditionMessage:
                description: ConditionMessage is the message of that node condition.
                type: string
              conditionReason:
                description: ConditionReason is the reason of the node condition that
                  matched the rule, such as Xid79.
                type: string
              healthyDelay:
                description: HealthyDelay is how long the node must be healthy without
                  a break before the repair ends.
                type: string
              machine:
                description: Machine is the only Machine that this repair may delete.
                properties:
                  machineDeployment:
                    description: MachineDeployment is the name of the MachineDeployment
                      that replaces it.
                    type: string
                  name:
                    description: Name is the Machine's name.
                    type: string
                  uid:
                    description: UID is the Machine's UID.
                    type: string
                required:
                - name
                - uid
                type: object
              nodeName:
                description: NodeName is the node's name.
                type: string
              nodeUID:
                description: NodeUID distinguishes the node from a later one of the
                  same name.
                type: string
              policy:
                description: Policy is the name of the policy that decided.
                type: string
              pool:
                description: Pool is the node's worker pool.
                type: string
              providerID:
                description: ProviderID is the cloud's name for the machine.
                type: string
              requestedStep:
                description: RequestedStep is the step that someone asked for with
                  the Node's repair annotation. The repair begins with it.
                type: string
              startedAt:
                description: StartedAt is when the repair was opened.
                format: date-time
                type: string
              steps:
                description: Steps are the policy's steps as they were at the start.
                items:
                  description: Step is one attempt to repair a node. Exactly one of
                    its kinds is set.
                  properties:
                    replaceMachine:
                      description: ReplaceMachine deletes the node's Machine, so that
                        machine-controller-manager creates another.
                      type: object
                    restartServices:
                      description: RestartServices has gardener-node-agent restart
                        systemd services.
                      properties:
                        services:
                          description: 'Services are the units to restart, in this
                            order. Default: containerd, then kubelet.'
                          items:
                            type: string
                          type: array
                      type: object
                    template:
                      description: Template hands the node to a remediator that speaks
                        the medik8s protocol.
                      properties:
                        apiVersion:
                          description: APIVersion is the template's group and version.
                          type: string
                        kind:
                          description: Kind is the template's kind. It ends in "Template".
                          type: string
                        name:
                          description: Name is the template's name.
                          type: string
                        namespace:
                          description: Namespace is where the template lies, and where
                            the remediator's object is created.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      - namespace
                      type: object
                    timeout:
                      description: 'Timeout is how long the step may run. Default:
                        3m for restartServices, 20m for replaceMachine, 6m for template.'
                      type: string
                  type: object
                maxItems: 10
                minItems: 1
                type: array
              trigger:
                description: Trigger is the rule that the node matched. It is empty
                  if someone asked for the repair of a node that matched none.
                properties:
                  duration:
                    description: 'Duration is how long the condition must last before
                      a step starts. Default: 5m.'
                    type: string
                  onlyInMaintenanceWindow:
                    description: OnlyInMaintenanceWindow makes the repair wait for
                      the Shoot's maintenance window, unless another rule matches
                      too.
                    type: boolean
                  poweredOffAfter:
                    description: |-
                      PoweredOffAfter lets replaceMachine start this long after a node went silent, if the cloud says that its machine
                      is off. Only for a rule about Ready. Default: such a node is treated like any other.
                    type: string
                  reasons:
                    description: 'Reasons narrow the rule to these reasons. Default:
                      any.'
                    items:
                      type: string
                    type: array
                  restartAfter:
                    description: |-
                      RestartAfter lets restartServices start this long after the condition began, while all other steps still wait for
                      duration. Default: the same as duration.
                    type: string
                  startAt:
                    description: 'StartAt is the kind of step to begin with. Default:
                      the first step.'
                    type: string
                  status:
                    description: Status is True, False or Unknown.
                    type: string
                  type:
                    description: Type is the node condition's type.
                    type: string
                required:
                - status
                - type
                type: object
              unhealthySince:
                description: UnhealthySince is the time from which the node counts
                  as unhealthy.
                format: date-time
                type: string
              zone:
                description: Zone is the node's zone.
                type: string
            required:
            - healthyDelay
            - nodeName
            - nodeUID
            - policy
            - startedAt
            - steps
            - trigger
            - unhealthySince
            type: object
            x-kubernetes-validations:
            - message: a repair's spec cannot be changed
              rule: self == oldSelf
          status:
            description: Status is what has happened since.
            properties:
              completedAt:
                description: CompletedAt is when the repair reached a final phase.
                format: date-time
                type: string
              healthySince:
                description: HealthySince is when the node last became healthy. It
                  is absent while the node is unhealthy.
                format: date-time
                type: string
              message:
                description: Message explains the phase.
                type: string
              phase:
                description: Phase is Running, Exhausted, Succeeded, Superseded or
                  Aborted.
                enum:
                - Running
                - Exhausted
                - Succeeded
                - Superseded
                - Aborted
                type: string
              steps:
                description: Steps has one entry for each of the spec's steps that
                  has been reached, in the same order.
                items:
                  description: StepStatus is what happened in one step.
                  properties:
                    endedAt:
                      description: EndedAt is when the step reached a final state.
                      format: date-time
                      type: string
                    forcedDrain:
                      description: ForcedDrain is true if replaceMachine has machine-controller-manager
                        delete the node's Pods without evicting them.
                      type: boolean
                    kind:
                      description: Kind is the way of repairing.
                      type: string
                    message:
                      description: Message explains the state.
                      type: string
                    reason:
                      description: Reason says why the step was skipped, or is MayHaveActed
                        if it is not known whether a cancelled step was taken.
                      type: string
                    startedAt:
                      description: StartedAt is when the step became Running.
                      format: date-time
                      type: string
                    state:
                      description: State is Pending, Running, Succeeded, Failed, TimedOut,
                        Skipped or Cancelled.
                      enum:
                      - Pending
                      - Running
                      - Succeeded
                      - Failed
                      - TimedOut
                      - Skipped
                      - Cancelled
                      type: string
                  required:
                  - kind
                  - state
                  type: object
                maxItems: 10
                type: array
            type: object
        required:
        - metadata
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
