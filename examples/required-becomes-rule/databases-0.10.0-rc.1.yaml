apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.nimbus.example.com
spec:
  group: nimbus.example.com
  scope: Cluster
  names: { kind: Database, plural: databases }
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [forProvider]
              properties:
                forProvider:
                  type: object
                  required: [region]
                  properties:
                    region: { type: string }
                    size: { type: string }
              x-kubernetes-validations:
                - rule: self.policy == 'ObserveOnly' || has(self.forProvider.size)
                  message: size is required unless the database is only observed
