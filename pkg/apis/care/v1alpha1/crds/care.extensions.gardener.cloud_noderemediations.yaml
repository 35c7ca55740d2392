---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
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
              healthyDelay:
                description: HealthyDelay is the unbroken health after which the repair
                  is done.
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
                description: NodeUID tells the node from a later one of the same name.
                type: string
              policy:
                description: Policy is the name of the policy that decided.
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
                          description: 'Services are the units to restart. Default:
                            kubelet and containerd.'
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
                        3m, 20m and 4m for the three kinds.'
                      type: string
                  type: object
                maxItems: 10
                minItems: 1
                type: array
              trigger:
                description: Trigger is the rule that made the node due.
                properties:
                  duration:
                    description: 'Duration is how long the condition must last. Default:
                      5m.'
                    type: string
                  reasons:
                    description: 'Reasons narrow the rule to these reasons. Default:
                      any.'
                    items:
                      type: string
                    type: array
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
                description: UnhealthySince is when the node's clock started.
                format: date-time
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
                description: HealthySince is since when the node has been healthy
                  without a break.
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
