# The chart's values.schema.json is this, with definitions.config made from the ControllerConfiguration's Go type.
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
  podLabels: {$ref: "#/definitions/strings"}
  podAnnotations: {$ref: "#/definitions/strings"}
  extraEnv: {$ref: "#/definitions/extraEnv"}
  logLevel: {$ref: "#/definitions/logLevel"}
  config: {$ref: "#/definitions/config"}
  notificationSecrets: {$ref: "#/definitions/notificationSecrets"}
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
      required: [seedLabels, values]
      properties:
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
  strings: {type: object, additionalProperties: {type: string}}
  switch: {type: object, additionalProperties: false, properties: {enabled: {type: boolean}}}
  quantity: {type: [string, number], pattern: "^[0-9.]+(m|[kMGT]|[KMGT]i)?$"}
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
      limits:
        type: object
        additionalProperties: false
        properties:
          cpu: {$ref: "#/definitions/quantity"}
          memory: {type: string, pattern: "^[1-9][0-9]*[MG]i$"}
  vpa:
    type: object
    additionalProperties: false
    properties:
      enabled: {type: boolean}
      updateMode: {enum: ["Off", Initial, Recreate, InPlaceOrRecreate]}
      minAllowed: {$ref: "#/definitions/quantities"}
  notificationSecrets: {type: object, additionalProperties: {$ref: "#/definitions/strings"}}
  extraEnv:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name]
      properties: {name: {type: string}, value: {type: string}, valueFrom: {type: object}}
  names: {type: array, items: {type: string}}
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
