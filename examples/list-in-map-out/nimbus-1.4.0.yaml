name: nimbus
version: 1.4.0
resources:
  nimbus:database:Cluster:
    inputProperties:
      name: { type: string, willReplaceOnChanges: true }
      zone: { type: string }
      identity: { $ref: "#/types/nimbus:database:Identity" }
    requiredInputs: [name]
    properties:
      name: { type: string }
      zone: { type: string }
      identity: { $ref: "#/types/nimbus:database:IdentityResponse" }
    required: [name]
types:
  nimbus:database:Identity:
    type: object
    properties:
      assigned:
        type: object
        additionalProperties: { $ref: "pulumi.json#/Any" }
  nimbus:database:IdentityResponse:
    type: object
    properties:
      assigned:
        type: object
        additionalProperties: { $ref: "#/types/nimbus:database:Principal" }
  nimbus:database:Principal:
    type: object
    properties:
      clientId: { type: string }
