apiVersion: nimbus.example.com/v1beta1
kind: Database
metadata:
  name: observed
spec:
  policy: ObserveOnly
  forProvider: { region: north }
---
apiVersion: nimbus.example.com/v1beta1
kind: Database
metadata:
  name: managed
spec:
  forProvider: { region: north }
