---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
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
    - jsonPath: .status.causes[0].reason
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
                description: |-
                  PauseRequests pause remediation while there is at least one. Each says why, and may end with a time at which it
                  runs out, as in "upgrade [until 2026-03-02T14:00:00Z]".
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
              causes:
                description: Causes are the root causes of the findings, the most
                  important first; at most 20.
                items:
                  description: 'Cause is a root cause: the deepest fault that could
                    be found behind one or more findings.'
                  properties:
                    changes:
                      description: Changes came shortly before the cause and could
                        bear on it, the most direct first; at most 3. They are facts,
                        and no verdict.
                      items:
                        description: Change is something that was done to a shoot.
                          It holds no value that could be secret.
                        properties:
                          at:
                            description: At is when it happened, or was first seen.
                            format: date-time
                            type: string
                          by:
                            description: By is who asked for it, where that is known.
                            type: string
                          container:
                            description: Container is the container whose image has
                              changed.
                            type: string
                          fields:
                            description: Fields are the edited fields of the spec.
                            items:
                              type: string
                            type: array
                          foundLate:
                            description: FoundLate is true if it happened some time
                              before, while the extension was not looking.
                            type: boolean
                          from:
                            description: From is the version, image or state before.
                            type: string
                          kind:
                            description: Kind is Gardener, Kubernetes, MachineImage,
                              Image, Spec, Maintenance, Hibernation, Migration, Pause,
                              Mute or RepairRequest.
                            type: string
                          name:
                            description: Name is the workload, worker pool or node,
                              or where a request is written.
                            type: string
                          ownersOwn:
                            description: OwnersOwn is true if the shoot's owner made
                              it. Owners are shown no others.
                            type: boolean
                          to:
                            description: To is the one after.
                            type: string
                        required:
                        - at
                        - kind
                        type: object
                      type: array
                    check:
                      description: Check is the custom check whose finding this is.
                      type: string
                    evidence:
                      description: |-
                        Evidence quotes what Kubernetes or machine-controller-manager reported, and a program's last errors. It is for the
                        operator, and is copied to no channel, history or dump.
                      items:
                        type: string
                      type: array
                    explains:
                      description: Explains names the findings that follow from the
                        cause.
                      items:
                        description: FindingReference names the findings in the same
                          status that have these values.
                        properties:
                          check:
                            description: Check is the custom check that made the finding.
                            type: string
                          condition:
                            description: Condition is the finding's condition.
                            type: string
                          kind:
                            description: Kind is the kind of the finding's object.
                            type: string
                          name:
                            description: Name is the name of the finding's object.
                            type: string
                          namespace:
                            description: Namespace is the namespace of the finding's
                              object.
                            type: string
                          reason:
                            description: Reason is the finding's reason.
                            type: string
                        required:
                        - condition
                        - reason
                        type: object
                      type: array
                    kind:
                      description: 'Kind is the kind of the object at fault: a workload,
                        an Etcd, a MachineDeployment or a Node, but never a Pod.'
                      type: string
                    message:
                      description: Message says what is wrong. It is for the operator,
                        and may name things in the seed.
                      type: string
                    name:
                      description: Name is the name of the object at fault.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, where that
                        is not the control-plane namespace.
                      type: string
                    next:
                      description: Next is the command to run next. It can be pasted
                        into bash or zsh.
                      type: string
                    nextInShoot:
                      description: NextInShoot is true if Next is to be run against
                        the shoot, and false if against the seed.
                      type: boolean
                    pending:
                      description: Pending is true while the evidence is read for
                        the first time. A deeper cause may take this one's place in
                        a moment.
                      type: boolean
                    reason:
                      description: Reason names the kind of fault, such as OutOfMemory.
                      type: string
                    root:
                      description: |-
                        Root is what shoots with the same fault have in common, such as a seed node, a registry or a cloud's error. It is
                        empty if the fault is this shoot's alone.
                      type: string
                    since:
                      description: Since is when the cause was first seen.
                      format: date-time
                      type: string
                    summary:
                      description: Summary says what is wrong in words that the shoot's
                        owner may read. The conditions' messages begin with it.
                      type: string
                  required:
                  - reason
                  type: object
                type: array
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
              configPending:
                description: ConfigPending is true while an edit of the CareConfig
                  waits for the Shoot's next reconciliation.
                type: boolean
              failedOperation:
                description: FailedOperation is the type of the Shoot's last operation,
                  if that is in the state Failed. Gardener does not retry it.
                type: string
              findings:
                description: Findings are what is wrong, for every condition that
                  is not True; at most 200.
                items:
                  description: Finding is one thing that is wrong.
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
                      description: Reason names the kind of fault.
                      type: string
                    since:
                      description: Since is when the object of a custom check began
                        to be in progress. The check's progressDeadline counts from
                        then.
                      format: date-time
                      type: string
                    status:
                      description: Status is False, Unknown or Progressing, before
                        a threshold or a running operation turns False into Progressing.
                      type: string
                  required:
                  - condition
                  - reason
                  - status
                  type: object
                type: array
              ignoredMutes:
                description: IgnoredMutes are not in force; at most 100.
                items:
                  description: IgnoredMute mutes nothing. It also has the fields of
                    Pause.
                  properties:
                    by:
                      description: By is the user who asked, if known.
                      type: string
                    planned:
                      description: Planned keeps a mute's time apart in availability.
                      type: boolean
                    problem:
                      description: Problem is NoEnd, TooLong or NotBegun.
                      type: string
                    reason:
                      description: Reason says why.
                      type: string
                    since:
                      description: Since is when they asked, if known.
                      format: date-time
                      type: string
                    source:
                      description: 'Source is where the request is written: ControllerConfiguration,
                        ShootHealth, Seed, Shoot, CareConfig or Garden.'
                      type: string
                    until:
                      description: Until is when it ends. Without it, a pause lasts
                        until it is removed.
                      format: date-time
                      type: string
                    wholeSeed:
                      description: WholeSeed marks a garden's mute of all shoots of
                        the seed.
                      type: boolean
                  required:
                  - problem
                  - reason
                  - source
                  type: object
                type: array
              ignoresAlerts:
                description: IgnoresAlerts is true while the Shoot's annotation shoot.gardener.cloud/ignore-alerts
                  silences it.
                type: boolean
              mutes:
                description: Mutes keep the channels quiet about the shoot until they
                  end; at most 100. The shoot's owner is not shown them.
                items:
                  description: Pause is a request to start no repair or, as a mute,
                    to notify nobody.
                  properties:
                    by:
                      description: By is the user who asked, if known.
                      type: string
                    planned:
                      description: Planned keeps a mute's time apart in availability.
                      type: boolean
                    reason:
                      description: Reason says why.
                      type: string
                    since:
                      description: Since is when they asked, if known.
                      format: date-time
                      type: string
                    source:
                      description: 'Source is where the request is written: ControllerConfiguration,
                        ShootHealth, Seed, Shoot, CareConfig or Garden.'
                      type: string
                    until:
                      description: Until is when it ends. Without it, a pause lasts
                        until it is removed.
                      format: date-time
                      type: string
                    wholeSeed:
                      description: WholeSeed marks a garden's mute of all shoots of
                        the seed.
                      type: boolean
                  required:
                  - reason
                  - source
                  type: object
                type: array
              omittedFindings:
                description: OmittedFindings counts the findings that are not listed.
                format: int32
                type: integer
              omittedRisks:
                description: OmittedRisks counts the risks that are not listed.
                format: int32
                type: integer
              pardons:
                description: |-
                  Pardons name the conditions that would be False without an operation on the Shoot, and whose failure the operation does
                  not explain.
                items:
                  description: |-
                    Pardon is a failure that has outlasted its threshold, and whose condition is Progressing only because an operation on the
                    Shoot is running or has just ended. The history, the notifications and the report to gardenlet treat the condition as False.
                  properties:
                    condition:
                      description: Condition is the condition that is Progressing.
                      type: string
                    since:
                      description: Since is when the condition turned False, or would
                        have without the operation.
                      format: date-time
                      type: string
                  required:
                  - condition
                  - since
                  type: object
                type: array
              pauses:
                description: Pauses are the pause requests in force, wherever they
                  are written; at most 100. The shoot's owner is not shown them.
                items:
                  description: Pause is a request to start no repair or, as a mute,
                    to notify nobody.
                  properties:
                    by:
                      description: By is the user who asked, if known.
                      type: string
                    planned:
                      description: Planned keeps a mute's time apart in availability.
                      type: boolean
                    reason:
                      description: Reason says why.
                      type: string
                    since:
                      description: Since is when they asked, if known.
                      format: date-time
                      type: string
                    source:
                      description: 'Source is where the request is written: ControllerConfiguration,
                        ShootHealth, Seed, Shoot, CareConfig or Garden.'
                      type: string
                    until:
                      description: Until is when it ends. Without it, a pause lasts
                        until it is removed.
                      format: date-time
                      type: string
                    wholeSeed:
                      description: WholeSeed marks a garden's mute of all shoots of
                        the seed.
                      type: boolean
                  required:
                  - reason
                  - source
                  type: object
                type: array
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
                        healthySince:
                          description: HealthySince is set for a node that has recovered.
                            It stays listed until it has been healthy for healthyDelay.
                          format: date-time
                          type: string
                        heldSince:
                          description: |-
                            HeldSince is when the node came under a hold, or when its step began to fail to start. It is not set for a deliberate
                            hold, such as a pause.
                          format: date-time
                          type: string
                        lastTransitionTime:
                          description: LastTransitionTime is when the symptom last
                            appeared.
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
                        notReadySince:
                          description: NotReadySince is when the node stopped being
                            ready. A change of Ready between False and Unknown does
                            not reset it.
                          format: date-time
                          type: string
                        policy:
                          description: Policy is the name of the policy that the node
                            belongs to.
                          type: string
                        reason:
                          description: Reason is the reason of the hold on the node.
                          type: string
                        remediation:
                          description: Remediation is the name of the node's open
                            NodeRemediation.
                          type: string
                        requestedStep:
                          description: RequestedStep is the step that someone has
                            asked for with the Node's repair annotation.
                          type: string
                        since:
                          description: |-
                            Since is the time from which the node counts as unhealthy. For a node that flaps, it moves forward by the length
                            of each healthy break, so that only unhealthy time adds up.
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
                          description: Symptom is the condition and status that make
                            the node unhealthy, as in Ready=Unknown.
                          type: string
                        uid:
                          description: UID distinguishes the node from a later one
                            of the same name.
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
                    description: Outage is the current or the last period in which
                      nodes could not report their health, or the extension could
                      not read it.
                    properties:
                      cooldownSince:
                        description: |-
                          CooldownSince is the end of the last outage that may have hidden a mass failure: an absence of the extension, or a hold of a
                          minute or more. stormCooldown runs from then.
                        format: date-time
                        type: string
                      endedAt:
                        description: EndedAt is absent while the outage goes on.
                        format: date-time
                        type: string
                      reason:
                        description: Reason is the reason of the hold that applied
                          during the outage, or ExtensionAbsent.
                        type: string
                      startedAt:
                        description: StartedAt is when the hold began. It is absent
                          for ExtensionAbsent.
                        format: date-time
                        type: string
                    required:
                    - reason
                    type: object
                  phase:
                    description: Phase is Enabled, Remediating, Paused or Disabled.
                    type: string
                  reason:
                    description: Reason is the reason of the hold on the whole shoot,
                      or DryRun.
                    type: string
                  requests:
                    description: Requests are the repair annotations on the nodes;
                      at most 200.
                    items:
                      description: RepairRequest is a node's repair annotation. It
                        lapses if its step has not started after an hour.
                      properties:
                        node:
                          description: Node is the node's name.
                          type: string
                        since:
                          description: Since is when the extension first saw the request.
                          format: date-time
                          type: string
                        step:
                          description: Step is the step that is asked for.
                          type: string
                        uid:
                          description: UID distinguishes the node from a later one
                            of the same name.
                          type: string
                      required:
                      - node
                      - since
                      - step
                      type: object
                    type: array
                  staleShutdownTaints:
                    description: |-
                      StaleShutdownTaints names the nodes that have been ready since the cloud tainted them as shut down; at most 200. Their taint
                      no longer shows that the machine is off.
                    items:
                      type: string
                    type: array
                  storms:
                    description: Storms are the mass failures that are going on, or
                      ended less than stormCooldown ago.
                    items:
                      description: 'Storm is a mass failure: a period in which too
                        few nodes were healthy.'
                      properties:
                        endedAt:
                          description: EndedAt is absent while the storm goes on.
                          format: date-time
                          type: string
                        policy:
                          description: Policy is the name of the policy whose limit
                            was missed. It is empty for the limit of the whole shoot.
                          type: string
                        pools:
                          description: Pools are the worker pools of the policy's
                            nodes. They keep their cooldown if they come under another
                            policy.
                          items:
                            type: string
                          type: array
                        zone:
                          description: Zone is set if the storm was in one zone only.
                          type: string
                      required:
                      - policy
                      type: object
                    type: array
                  warningDetails:
                    description: WarningDetails are the same warnings, each with its
                      type and its audience.
                    items:
                      description: Warning names something that may not work as meant.
                      properties:
                        audience:
                          description: Audience is Owner if the shoot's owner may
                            read the warning. With any other value, such as Operator,
                            only the operator may.
                          type: string
                        message:
                          description: Message says what is wrong.
                          type: string
                        type:
                          description: Type is LeaseRoleMissing, RequestNotFollowed,
                            StepCutShort, PolicySelectsNoNode or ConditionMisspelt.
                            More may be added.
                          type: string
                      required:
                      - audience
                      - message
                      - type
                      type: object
                    type: array
                  warnings:
                    description: |-
                      Warnings name what may not work as meant: a step that machine-controller-manager would cut short, a selector that
                      matches no node, a request for a repair that cannot be followed.
                    items:
                      type: string
                    type: array
                required:
                - phase
                type: object
              risks:
                description: Risks are what has not failed yet, the most urgent first;
                  at most 20.
                items:
                  description: Risk is something that has not failed yet. It changes
                    no condition.
                  properties:
                    cause:
                      description: Cause is why a rollout's new Pods fail, without
                        its evidence.
                      properties:
                        changes:
                          description: Changes came shortly before the cause and could
                            bear on it, the most direct first; at most 3. They are
                            facts, and no verdict.
                          items:
                            description: Change is something that was done to a shoot.
                              It holds no value that could be secret.
                            properties:
                              at:
                                description: At is when it happened, or was first
                                  seen.
                                format: date-time
                                type: string
                              by:
                                description: By is who asked for it, where that is
                                  known.
                                type: string
                              container:
                                description: Container is the container whose image
                                  has changed.
                                type: string
                              fields:
                                description: Fields are the edited fields of the spec.
                                items:
                                  type: string
                                type: array
                              foundLate:
                                description: FoundLate is true if it happened some
                                  time before, while the extension was not looking.
                                type: boolean
                              from:
                                description: From is the version, image or state before.
                                type: string
                              kind:
                                description: Kind is Gardener, Kubernetes, MachineImage,
                                  Image, Spec, Maintenance, Hibernation, Migration,
                                  Pause, Mute or RepairRequest.
                                type: string
                              name:
                                description: Name is the workload, worker pool or
                                  node, or where a request is written.
                                type: string
                              ownersOwn:
                                description: OwnersOwn is true if the shoot's owner
                                  made it. Owners are shown no others.
                                type: boolean
                              to:
                                description: To is the one after.
                                type: string
                            required:
                            - at
                            - kind
                            type: object
                          type: array
                        check:
                          description: Check is the custom check whose finding this
                            is.
                          type: string
                        evidence:
                          description: |-
                            Evidence quotes what Kubernetes or machine-controller-manager reported, and a program's last errors. It is for the
                            operator, and is copied to no channel, history or dump.
                          items:
                            type: string
                          type: array
                        explains:
                          description: Explains names the findings that follow from
                            the cause.
                          items:
                            description: FindingReference names the findings in the
                              same status that have these values.
                            properties:
                              check:
                                description: Check is the custom check that made the
                                  finding.
                                type: string
                              condition:
                                description: Condition is the finding's condition.
                                type: string
                              kind:
                                description: Kind is the kind of the finding's object.
                                type: string
                              name:
                                description: Name is the name of the finding's object.
                                type: string
                              namespace:
                                description: Namespace is the namespace of the finding's
                                  object.
                                type: string
                              reason:
                                description: Reason is the finding's reason.
                                type: string
                            required:
                            - condition
                            - reason
                            type: object
                          type: array
                        kind:
                          description: 'Kind is the kind of the object at fault: a
                            workload, an Etcd, a MachineDeployment or a Node, but
                            never a Pod.'
                          type: string
                        message:
                          description: Message says what is wrong. It is for the operator,
                            and may name things in the seed.
                          type: string
                        name:
                          description: Name is the name of the object at fault.
                          type: string
                        namespace:
                          description: Namespace is the object's namespace, where
                            that is not the control-plane namespace.
                          type: string
                        next:
                          description: Next is the command to run next. It can be
                            pasted into bash or zsh.
                          type: string
                        nextInShoot:
                          description: NextInShoot is true if Next is to be run against
                            the shoot, and false if against the seed.
                          type: boolean
                        pending:
                          description: Pending is true while the evidence is read
                            for the first time. A deeper cause may take this one's
                            place in a moment.
                          type: boolean
                        reason:
                          description: Reason names the kind of fault, such as OutOfMemory.
                          type: string
                        root:
                          description: |-
                            Root is what shoots with the same fault have in common, such as a seed node, a registry or a cloud's error. It is
                            empty if the fault is this shoot's alone.
                          type: string
                        since:
                          description: Since is when the cause was first seen.
                          format: date-time
                          type: string
                        summary:
                          description: Summary says what is wrong in words that the
                            shoot's owner may read. The conditions' messages begin
                            with it.
                          type: string
                      required:
                      - reason
                      type: object
                    codes:
                      description: Codes are a failing operation's error codes.
                      items:
                        description: ErrorCode is a string alias.
                        type: string
                      type: array
                    constraint:
                      description: Constraint is set if the risk repeats that constraint
                        of Gardener's, under its reason.
                      type: string
                    kind:
                      description: Kind is the kind of the object.
                      type: string
                    message:
                      description: Message says what is wrong and what may follow.
                        It is for the operator.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, where that
                        is not the control-plane namespace.
                      type: string
                    next:
                      description: Next is the command to run next.
                      type: string
                    nextIn:
                      description: 'NextIn is the cluster to run it against: Garden,
                        Seed or Shoot.'
                      type: string
                    reason:
                      description: Reason names the kind of risk, such as EtcdNearlyFull.
                      type: string
                    since:
                      description: Since is when the risk began, or was first seen.
                      format: date-time
                      type: string
                    summary:
                      description: Summary says the same to the shoot's owner. Only
                        a risk that is theirs to mend has one.
                      type: string
                  required:
                  - reason
                  - since
                  type: object
                type: array
              shoot:
                description: Shoot says whose verdict this is.
                properties:
                  created:
                    description: Created is when the Shoot was.
                    format: date-time
                    type: string
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are the Shoot's first 100, without shoot.gardener.cloud/status.
                    type: object
                  uid:
                    description: UID is the Shoot's.
                    type: string
                type: object
              uncheckedRisks:
                description: UncheckedRisks are the kinds of risk that cannot be checked.
                items:
                  description: UncheckedRisk is a kind of risk whose input cannot
                    be read. Risks of that kind stay as they were last seen.
                  properties:
                    message:
                      description: Message says what cannot be read.
                      type: string
                    reason:
                      description: Reason names the kind of risk.
                      type: string
                  required:
                  - reason
                  type: object
                type: array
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
