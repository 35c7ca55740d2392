---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
    resources.gardener.cloud/keep-object: "true"
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shoothistories.care.extensions.gardener.cloud
spec:
  group: care.extensions.gardener.cloud
  names:
    kind: ShootHistory
    listKind: ShootHistoryList
    plural: shoothistories
    singular: shoothistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.incidents[-1:].start
      name: Last incident
      type: date
    - jsonPath: .status.incidents[-1:].condition
      name: Condition
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ShootHistory is what happened to one shoot in the last 90 days. There is one per control-plane namespace, named
          "shoot". It has no owner and no finalizer: it stays if the extension is switched off, and goes with the namespace.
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
          status:
            description: Status is the record. Only the extension writes it.
            properties:
              baseline:
                description: Baseline is what the next change is measured against.
                properties:
                  maintained:
                    description: Maintained is when maintenance last updated the Shoot.
                    format: date-time
                    type: string
                  requests:
                    description: Requests are the pauses, mutes and repair requests
                      that are on record and still stand; at most 100.
                    items:
                      description: Change is something that was done to a shoot. It
                        holds no value that could be secret.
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
                  since:
                    description: Since is when the recording of changes began.
                    format: date-time
                    type: string
                  spec:
                    additionalProperties:
                      type: string
                    description: Spec has a keyed digest for each field of the spec.
                      The key is not in the history.
                    type: object
                  specKeyID:
                    description: SpecKeyID tells whether two digests can be compared.
                    type: string
                  values:
                    description: Values are the present versions, images, hibernation
                      state and seed; at most 300.
                    items:
                      description: PresentValue is what the next change of the same
                        kind, name and container will start from.
                      properties:
                        container:
                          description: Container is the workload's container.
                          type: string
                        kind:
                          description: Kind is Gardener, Kubernetes, MachineImage,
                            Image, Hibernation or Migration.
                          type: string
                        name:
                          description: Name is the workload or worker pool.
                          type: string
                        value:
                          description: Value is the version, image, state or seed.
                          type: string
                      required:
                      - kind
                      - value
                      type: object
                    type: array
                required:
                - since
                type: object
              changes:
                description: Changes are what was done to the shoot, oldest first;
                  at most 300, in 64 KiB.
                items:
                  description: Change is something that was done to a shoot. It holds
                    no value that could be secret.
                  properties:
                    at:
                      description: At is when it happened, or was first seen.
                      format: date-time
                      type: string
                    by:
                      description: By is who asked for it, where that is known.
                      type: string
                    container:
                      description: Container is the container whose image has changed.
                      type: string
                    fields:
                      description: Fields are the edited fields of the spec.
                      items:
                        type: string
                      type: array
                    foundLate:
                      description: FoundLate is true if it happened some time before,
                        while the extension was not looking.
                      type: boolean
                    from:
                      description: From is the version, image or state before.
                      type: string
                    kind:
                      description: Kind is Gardener, Kubernetes, MachineImage, Image,
                        Spec, Maintenance, Hibernation, Migration, Pause, Mute or
                        RepairRequest.
                      type: string
                    name:
                      description: Name is the workload, worker pool or node, or where
                        a request is written.
                      type: string
                    ownersOwn:
                      description: OwnersOwn is true if the shoot's owner made it.
                        Owners are shown no others.
                      type: boolean
                    to:
                      description: To is the one after.
                      type: string
                  required:
                  - at
                  - kind
                  type: object
                type: array
              changesDroppedBefore:
                description: ChangesDroppedBefore is set if the changes have reached
                  their limit. Those before this time may be missing.
                format: date-time
                type: string
              conditions:
                description: Conditions has the present state and the daily sums of
                  each condition.
                items:
                  description: 'ConditionHistory is the time of one condition: summed
                    by day up to since, and in one state from then on.'
                  properties:
                    days:
                      description: Days are the sums, oldest first.
                      items:
                        description: |-
                          DaySums is how a condition spent one day. Besides the date, it has all fields of Sums. The seconds that these do not
                          account for were not observed.
                        properties:
                          date:
                            description: Date is the day in UTC, as 2026-03-02.
                            format: date
                            type: string
                          downSeconds:
                            description: DownSeconds is the time in the state Down.
                            format: int64
                            type: integer
                          goodSeconds:
                            description: GoodSeconds is the time in the state Good.
                            format: int64
                            type: integer
                          hibernatedSeconds:
                            description: HibernatedSeconds is the time in the state
                              Hibernated.
                            format: int64
                            type: integer
                          incidents:
                            description: Incidents counts the incidents, including
                              those that are no longer listed.
                            format: int64
                            type: integer
                          ownerSeconds:
                            description: OwnerSeconds is the time in the state Owner.
                            format: int64
                            type: integer
                          plannedSeconds:
                            description: PlannedSeconds is planned time, which is
                              in no other sum.
                            format: int64
                            type: integer
                          recoveries:
                            description: Recoveries counts the incidents that ended
                              with the condition True.
                            format: int64
                            type: integer
                          recoverySeconds:
                            description: RecoverySeconds is the length of those incidents
                              together.
                            format: int64
                            type: integer
                        required:
                        - date
                        type: object
                      type: array
                    since:
                      description: Since is when that state began, or the later time
                        up to which it has been summed.
                      format: date-time
                      type: string
                    state:
                      description: State is Good, Undecided, Down, Owner, Hibernated
                        or Unobserved.
                      type: string
                    type:
                      description: Type is the condition's type.
                      type: string
                  required:
                  - since
                  - state
                  - type
                  type: object
                type: array
              droppedBefore:
                description: |-
                  DroppedBefore is set if a list has reached its size limit. Incidents and repairs that started before this time may be
                  missing.
                format: date-time
                type: string
              incidents:
                description: Incidents are in the order in which they were opened;
                  at most 200.
                items:
                  description: Incident runs from a condition's first failure to its
                    recovery.
                  properties:
                    causes:
                      description: Causes are the root causes, in the order in which
                        they were seen; at most 50.
                      items:
                        description: IncidentCause is a root cause as it was first
                          seen in an incident.
                        properties:
                          changes:
                            description: Changes came shortly before the cause and
                              could bear on it.
                            items:
                              description: Change is something that was done to a
                                shoot. It holds no value that could be secret.
                              properties:
                                at:
                                  description: At is when it happened, or was first
                                    seen.
                                  format: date-time
                                  type: string
                                by:
                                  description: By is who asked for it, where that
                                    is known.
                                  type: string
                                container:
                                  description: Container is the container whose image
                                    has changed.
                                  type: string
                                fields:
                                  description: Fields are the edited fields of the
                                    spec.
                                  items:
                                    type: string
                                  type: array
                                foundLate:
                                  description: FoundLate is true if it happened some
                                    time before, while the extension was not looking.
                                  type: boolean
                                from:
                                  description: From is the version, image or state
                                    before.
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
                          end:
                            description: End is when it was gone. Without one, it
                              lasts as long as the incident.
                            format: date-time
                            type: string
                          findings:
                            description: Findings are digests of what it explains,
                              kept while another cause may take its place.
                            items:
                              type: string
                            type: array
                          follows:
                            description: Follows is true for a symptom or an aftermath
                              of another cause of the outage.
                            type: boolean
                          hidden:
                            description: Hidden is true while a later fault explains
                              its findings.
                            type: boolean
                          message:
                            description: Message says what was wrong. In the owner's
                              report it is the summary.
                            type: string
                          name:
                            description: Name is the name of the object at fault.
                              Owners are not shown it.
                            type: string
                          outage:
                            description: Outage is a number that the causes of one
                              outage share, in all incidents.
                            format: int32
                            type: integer
                          reason:
                            description: Reason names the kind of fault.
                            type: string
                          relapses:
                            description: Relapses counts how often the outage came
                              back with this cause.
                            format: int32
                            type: integer
                          root:
                            description: Root is what shoots with the same fault have
                              in common, such as a seed node.
                            type: string
                          since:
                            description: Since is when the cause was first seen.
                            format: date-time
                            type: string
                          summary:
                            description: Summary is the text for the owner.
                            type: string
                        required:
                        - reason
                        type: object
                      type: array
                    condition:
                      description: Condition is the condition that failed.
                      type: string
                    end:
                      description: End is absent while the incident goes on.
                      format: date-time
                      type: string
                    ownersOwn:
                      description: OwnersOwn is true if every failure in the incident
                        was the owner's own.
                      type: boolean
                    recovered:
                      description: Recovered is false for an incident that ended because
                        the condition was no longer checked, as in a hibernation.
                      type: boolean
                    relapses:
                      description: Relapses counts how often the condition failed
                        again, for the same cause, within 10 minutes of a recovery.
                      format: int32
                      type: integer
                    start:
                      description: Start is when a check first failed, which is before
                        the condition's threshold had passed.
                      format: date-time
                      type: string
                  required:
                  - condition
                  - start
                  type: object
                type: array
              planned:
                description: Planned are the periods of planned mutes, oldest first;
                  at most 100.
                items:
                  description: PlannedTime is kept apart in availability.
                  properties:
                    from:
                      description: From is when the extension saw the mute.
                      format: date-time
                      type: string
                    until:
                      description: Until is its end.
                      format: date-time
                      type: string
                  required:
                  - from
                  - until
                  type: object
                type: array
              repairs:
                description: Repairs are the extension's repairs, and the unhealthy
                  machines that others replaced, oldest first; at most 200.
                items:
                  description: RepairRecord is one repair of one node, in brief.
                  properties:
                    by:
                      description: By is shoot-care, cluster-autoscaler, or machine-controller-manager,
                        which also replaces what a person deletes.
                      type: string
                    end:
                      description: End is when the repair ended, or when the Machine
                        was deleted.
                      format: date-time
                      type: string
                    name:
                      description: Name is the name of the NodeRemediation, or of
                        the Machine that someone else replaced.
                      type: string
                    node:
                      description: Node is the node's name.
                      type: string
                    phase:
                      description: Phase is the phase of the extension's repair.
                      type: string
                    start:
                      description: Start is when the repair was opened, or when the
                        Machine was first seen unhealthy.
                      format: date-time
                      type: string
                    steps:
                      description: Steps are the steps that the extension started.
                      items:
                        description: StepKind is a way to repair a node.
                        type: string
                      type: array
                  required:
                  - by
                  - name
                  - start
                  type: object
                type: array
              shoot:
                description: Shoot says whose history this is.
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
              unhealthyMachines:
                description: UnhealthyMachines are unhealthy now. One that is deleted
                  in that state is added to repairs. At most 200.
                items:
                  description: UnhealthyMachine is a Machine whose node is not healthy.
                  properties:
                    name:
                      description: Name is the Machine's name.
                      type: string
                    node:
                      description: Node is the node's name.
                      type: string
                    since:
                      description: Since is when it was first seen unhealthy.
                      format: date-time
                      type: string
                  required:
                  - name
                  - since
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
    subresources: {}
