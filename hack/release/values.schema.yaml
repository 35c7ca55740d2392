# The chart's values.schema.json is made from this. What it refuses leaves a seed as it is, but what the seed's API server
# refuses holds every Shoot there, so it repeats that server's rules for names.
$schema: http://json-schema.org/draft-07/schema#
type: object
additionalProperties: false
properties:
  image: {$ref: "#/definitions/image"}
  imagePullSecrets:
    type: array
    items: {type: object, additionalProperties: false, required: [name], properties: {name: {type: string}}}
  replicaCount: {$ref: "#/definitions/replicaCount"}
  priorityClassName: {type: string}
  resources: {$ref: "#/definitions/resources"}
  vpa: {$ref: "#/definitions/vpa"}
  podLabels: {$ref: "#/definitions/labels"}
  podAnnotations: {type: object, propertyNames: {$ref: "#/definitions/key"}, additionalProperties: {type: string}}
  extraEnv: {$ref: "#/definitions/extraEnv"}
  logLevel: {$ref: "#/definitions/logLevel"}
  config: {$ref: "#/definitions/config"}
  notificationSecrets: {$ref: "#/definitions/notificationSecrets"}
  alertmanagerAccess: {$ref: "#/definitions/alertmanagerAccess"}
  rbac: {$ref: "#/definitions/rbac"}
  monitoring:
    type: object
    additionalProperties: false
    properties:
      scrape: {type: boolean}
      prometheusRule: {$ref: "#/definitions/switch"}
      dashboard: {$ref: "#/definitions/switch"}
  overrides:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [values]
      anyOf: [{required: [seedNames]}, {required: [seedLabels]}]
      properties:
        seedNames: {type: array, items: {type: string, minLength: 1}}
        seedLabels: {type: object, minProperties: 1, additionalProperties: {type: string}}
        values:
          type: object
          additionalProperties: false
          properties:
            image: {$ref: "#/definitions/image"}
            replicaCount: {$ref: "#/definitions/replicaCount"}
            resources: {$ref: "#/definitions/resources"}
            vpa: {$ref: "#/definitions/vpa"}
            extraEnv: {$ref: "#/definitions/extraEnv"}
            logLevel: {$ref: "#/definitions/logLevel"}
            config: {$ref: "#/definitions/config"}
            notificationSecrets: {$ref: "#/definitions/notificationSecrets"}
            alertmanagerAccess: {$ref: "#/definitions/alertmanagerAccess"}
            rbac: {$ref: "#/definitions/rbac"}
  standalone:
    type: object
    additionalProperties: false
    properties:
      seedName: {type: string}
      gardenKubeconfigSecret: {type: string}
  # gardenlet passes the first two, and a parent chart the third.
  gardener: {type: object}
  usablePorts: {type: array}
  global: {type: object}
definitions:
  image:
    type: object
    additionalProperties: false
    properties:
      repository: {type: string, minLength: 1}
      tag: {type: string}
      pullPolicy: {enum: [Always, IfNotPresent, Never]}
  replicaCount: {type: integer, minimum: 0}
  logLevel: {enum: [debug, info, error]}
  key: {pattern: "^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$"}
  labels:
    type: object
    propertyNames: {$ref: "#/definitions/key"}
    additionalProperties: {type: string, pattern: "^([A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$"}
  switch: {type: object, additionalProperties: false, properties: {enabled: {type: boolean}}}
  quantity: {type: [string, number], minimum: 0, pattern: '^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([numkMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]+)?$'}
  quantities:
    type: object
    additionalProperties: false
    properties:
      cpu: {$ref: "#/definitions/quantity"}
      memory: {$ref: "#/definitions/quantity"}
  resources:
    type: object
    additionalProperties: false
    properties:
      requests: {$ref: "#/definitions/quantities"}
      limits: {$ref: "#/definitions/quantities"}
  vpa:
    type: object
    additionalProperties: false
    properties:
      enabled: {type: boolean}
      updateMode: {enum: ["Off", Initial, Recreate, InPlaceOrRecreate]}
      minAllowed: {$ref: "#/definitions/quantities"}
  # The operator checks this. A refusal here would keep it out of a new seed, whose Shoots would then wait for it.
  config: {}
  notificationSecrets: {type: object}
  alertmanagerAccess:
    type: object
    additionalProperties: false
    properties:
      enabled: {type: boolean}
      namespace: {type: string, pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}
      podLabels: {$ref: "#/definitions/labels"}
      port: {type: integer, minimum: 1, maximum: 65535}
  extraEnv:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name]
      not: {required: [value, valueFrom]}
      properties:
        name: {type: string, pattern: "^[ -<>-~]+$"}
        value: {type: string}
        valueFrom:
          type: object
          additionalProperties: false
          minProperties: 1
          maxProperties: 1
          properties:
            secretKeyRef: {$ref: "#/definitions/keyRef"}
            configMapKeyRef: {$ref: "#/definitions/keyRef"}
            fieldRef: {type: object, required: [fieldPath]}
            resourceFieldRef: {type: object, required: [resource]}
  keyRef:
    type: object
    additionalProperties: false
    required: [name, key]
    properties:
      name: {type: string, pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"}
      key: {type: string, pattern: "^[-._A-Za-z0-9]+$"}
      optional: {type: boolean}
  names: {type: array, minItems: 1, items: {type: string}}
  rbac:
    type: object
    additionalProperties: false
    properties:
      extraRules:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [apiGroups, resources, verbs]
          properties:
            apiGroups: {$ref: "#/definitions/names"}
            resources: {$ref: "#/definitions/names"}
            verbs: {$ref: "#/definitions/names"}
