envelope:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  spec:
    group: farm.example.com
    names: { kind: Barn, plural: barns }
    versions:
      - name: v1
        storage: true
        schema: { openAPIV3Schema: { type: object, properties: { spec: $CASE } } }
cases:
  - name: a variable is there, and undecided only where a change bears on it
    old: { type: object, properties: { a: &string { type: string }, b: *string, c: *string, d: *string, size: &int { type: integer }, gone: *string } }
    new:
      type: object
      required: [c]
      properties: { a: &lower { type: string, pattern: "^[a-z]+$" }, b: { type: string, enum: [x] }, c: *string, d: *lower, size: *int }
    documents:
      barn.yaml: |
        apiVersion: farm.example.com/v1
        kind: Barn
        spec:
          a: www.${DOMAIN}
          b: ${B:=x}
          c: ${C}
          d: $${ESCAPED}
          size: ${SIZE}
          gone: ${GONE}
    expect:
      - breaking invalid-value barns.farm.example.com/v1:spec.d {config} @sets barn.yaml:7
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets barn.yaml:9
      - undecided constraint-tightened barns.farm.example.com/v1:spec.a {config} @sets barn.yaml:4
      - undecided enum-narrowed barns.farm.example.com/v1:spec.b {config} @sets barn.yaml:5

  - name: an object can opt out of variables
    old: { type: object, properties: { a: *string } }
    new: { type: object, properties: { a: *lower } }
    documents:
      barn.json:
        { apiVersion: farm.example.com/v1, kind: Barn, metadata: { annotations: { kustomize.toolkit.fluxcd.io/substitute: disabled } }, spec: { a: "${A}" } }
    expect:
      - breaking invalid-value barns.farm.example.com/v1:spec.a {config} @sets barn.json:1

  - name: a new rule is undecided only if it reads a variable
    old: { type: object, properties: &range { min: *int, max: *int, note: *string } }
    new: { type: object, properties: *range, x-kubernetes-validations: [{ rule: "!has(self.min) || !has(self.max) || self.min <= self.max" }] }
    documents:
      fails.json: { apiVersion: farm.example.com/v1, kind: Barn, spec: { min: 2, max: 1, note: "${NOTE}" } }
      open.json: { apiVersion: farm.example.com/v1, kind: Barn, spec: { min: "${MIN}", max: 1 } }
      passes.json: { apiVersion: farm.example.com/v1, kind: Barn, spec: { min: 1, max: 2, note: "${NOTE}" } }
    expect:
      - breaking invalid-value barns.farm.example.com/v1:spec {config} @sets fails.json:1 @sets open.json:1

  - name: a new rule that a variable's own text would pass is undecided
    old: { type: object, properties: &store { type: *string, bucket: *string } }
    new:
      type: object
      properties: *store
      x-kubernetes-validations:
        - { rule: "!has(self.type) || self.type != 'S3' || has(self.bucket)" }
        - { rule: "!has(self.bucket) || self.bucket != 'root'" }
    documents:
      bucket.json: { apiVersion: farm.example.com/v1, kind: Barn, spec: { bucket: "${BUCKET}" } }
      type.json: { apiVersion: farm.example.com/v1, kind: Barn, spec: { type: "${TYPE}" } }
    expect:
      - undecided cel-rule-added barns.farm.example.com/v1:spec {config} @sets bucket.json:1
      - undecided conditionally-required barns.farm.example.com/v1:spec.bucket {config} @omits type.json:1

  - name: a base and its patches are checked as each overlay puts them together
    old: &before { type: object, properties: { size: *int, owner: *string, gone: *string } }
    new: &after { type: object, required: [owner], properties: { size: *int, owner: *string } }
    options: &folder { in_folder: true }
    documents:
      base/kustomization.yaml: { resources: [barns.yaml] }
      base/barns.yaml: |
        { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: red }, spec: { gone: x } }
        ---
        { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: blue }, spec: { size: 1 } }
      east/kustomization.yaml:
        resources: [../base]
        patches: [{ path: owner.yaml, target: { kind: Barn, name: "r.*|blue" } }]
      east/owner.yaml: { apiVersion: farm.example.com/v0, kind: Barn, metadata: { name: any }, spec: { owner: ann, gone: null } }
      west/kustomization.yaml:
        bases: [../base]
        components: [../mend]
        patchesStrategicMerge: [delete.yaml]
      west/delete.yaml: { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: blue }, $patch: delete }
      mend/kustomization.yaml: { patchesJson6902: [{ path: ops.json, target: { kind: Barn, name: red } }] }
      mend/ops.json: [{ op: add, path: /spec/owner, value: bob }, { op: remove, path: /spec/gone }]
    expect: []

  - name: a finding points at the patch that sets a value, and at the base that lacks one
    old: *before
    new: *after
    options: *folder
    documents:
      app/barn.yaml: &red { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: red }, spec: { size: 1 } }
      app/kustomization.yaml: |
        resources: [barn.yaml]
        patches:
          - patch: |-
              apiVersion: farm.example.com/v1
              kind: Barn
              metadata: { name: red }
              spec:
                gone: x
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets app/kustomization.yaml:8
      - breaking became-required barns.farm.example.com/v1:spec.owner {config} @omits app/barn.yaml:1

  - name: a patch finds an object under the name that an earlier one gave it
    old: *before
    new: *after
    options: *folder
    documents:
      barn.yaml: *red
      kustomization.yaml:
        resources: [barn.yaml]
        patches: [{ path: rename.json, target: { name: red } }, { path: owner.yaml }, { path: gone.json, target: { name: red } }]
      rename.json: [{ op: replace, path: /metadata/name, value: blue }]
      owner.yaml: { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: blue }, spec: { owner: ann } }
      gone.json: [{ op: add, path: /spec/gone, value: x }]
    expect: []

  - name: a patch without its object is partial
    old: *before
    new: *after
    options: *folder
    documents:
      kustomization.yaml: { resources: ["https://example.com/base"], patches: [{ path: a.yaml }, { path: b.yaml }, { path: c.yaml }] }
      a.yaml: *red
      b.yaml: { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: blue }, spec: { gone: x } }
      c.yaml: { apiVersion: farm.example.com/v1, kind: Barn, metadata: { name: grey }, spec: { gone: null } }
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets b.yaml:1

  - name: Flux patches what it deploys, and another cluster gets the base as it is
    old: *before
    new: *after
    options: *folder
    documents:
      repo/apps/a/kustomization.yaml: { resources: [barn.yaml] }
      repo/apps/a/barn.yaml: *red
      repo/apps/b/kustomization.yaml: { resources: [barn.yaml] }
      repo/apps/b/barn.yaml: *red
      repo/clusters.json:
        - apiVersion: &flux kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          spec: { path: ./apps/a, patches: &owned [{ target: { kind: Barn }, patch: "- { op: add, path: /spec/owner, value: ann }" }] }
        - { apiVersion: *flux, kind: Kustomization, spec: { path: ./apps/b, patches: *owned } }
        - { apiVersion: *flux, kind: Kustomization, spec: { path: ./apps/b } }
    expect:
      - breaking became-required barns.farm.example.com/v1:spec.owner {config} @omits repo/apps/b/barn.yaml:1

  - name: kustomizations that include each other end
    old: *before
    new: *after
    options: *folder
    documents:
      kustomization.yaml: { resources: [a] }
      a/kustomization.yaml: { resources: [../b, barn.yaml] }
      a/barn.yaml: *red
      b/kustomization.yaml: { resources: [../a] }
    expect:
      - breaking became-required barns.farm.example.com/v1:spec.owner {config} @omits a/barn.yaml:1

  - name: a template is undecided where its kind breaks, and a damaged manifest is unreadable
    old: *before
    new: { type: object, properties: { size: *int, owner: *string } }
    options: *folder
    documents:
      chart/templates/barn.yaml: |
        {{- if .Values.enabled }}
        apiVersion: farm.example.com/v1
        kind: Barn
        spec:
          {{- toYaml .Values.barn | nindent 2 }}
        {{- end }}
      chart/templates/secret.yaml: "apiVersion: v1\nkind: Secret\ndata: {{ .Values.data }}"
      damaged.yaml: "apiVersion: farm.example.com/v1\nkind: Barn\nnote: '{{ text }}'\nspec: ["
      notes.yaml: "a: ["
    expect:
      - undecided attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets chart/templates/barn.yaml:4
      - "undecided document-unreadable damaged.yaml: @declares damaged.yaml:4"

  - name: a Composition's bases and patch paths, in the older mode
    old: &composed
      type: object
      properties: { size: *int, owner: *string, gone: *string, id: *string, loft: { type: array, items: &loft { type: object, properties: { hay: *int } } } }
    new: &recomposed { type: object, required: [owner], properties: { size: *int, owner: *string, loft: *loft } }
    documents:
      composition.yaml: |
        apiVersion: apiextensions.crossplane.io/v1
        kind: Composition
        metadata: { name: farm }
        spec:
          patchSets:
            - name: common
              patches: [{ fromFieldPath: spec.owner }]
          resources:
            - name: barn
              base: { apiVersion: farm.example.com/v1, kind: Barn }
              patches:
                - { type: PatchSet, patchSetName: common }
                - { fromFieldPath: spec.hay, toFieldPath: "spec.loft[0].hay" }
                - { type: CombineFromComposite, toFieldPath: spec.gone }
                - { type: ToCompositeFieldPath, fromFieldPath: spec.id, toFieldPath: status.id }
                - { fromFieldPath: "metadata.labels[a.b/c]" }
              connectionDetails:
                - fromFieldPath: spec.loft[0].hay
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets composition.yaml:14
      - breaking attribute-removed barns.farm.example.com/v1:spec.id {references} @reads composition.yaml:15
      - breaking type-changed barns.farm.example.com/v1:spec.loft {references} @reads composition.yaml:18
      - breaking invalid-value barns.farm.example.com/v1:spec.loft {config} @sets composition.yaml:13
    says: [Composition/farm/barn.spec.gone]

  - name: a Composition in a pipeline, with an object in an object and a template
    old: *before
    new: *after
    documents:
      composition.yaml: |
        apiVersion: apiextensions.crossplane.io/v1
        kind: Composition
        spec:
          pipeline:
            - input:
                resources:
                  - base:
                      apiVersion: kubernetes.crossplane.io/v1alpha2
                      kind: Object
                      spec: { forProvider: { manifest: { apiVersion: farm.example.com/v1, kind: Barn, spec: { gone: x } } } }
                    patches: [{ fromFieldPath: spec.who, toFieldPath: spec.forProvider.manifest.spec.owner }]
                  - base: { apiVersion: farm.example.com/v1, kind: Barn, spec: { size: 1 } }
            - input:
                inline:
                  template: |
                    apiVersion: farm.example.com/v1
                    kind: Barn
                    spec: {{ .spec }}
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets composition.yaml:10 @sets composition.yaml:18
      - breaking became-required barns.farm.example.com/v1:spec.owner {config} @omits composition.yaml:12 @sets composition.yaml:18

  - name: a Composition reads and writes its composite
    old: *composed
    new: *recomposed
    documents:
      composition.yaml: |
        apiVersion: apiextensions.crossplane.io/v1
        kind: Composition
        spec:
          compositeTypeRef: { apiVersion: farm.example.com/v1, kind: Barn }
          resources:
            - base: { apiVersion: v1, kind: ConfigMap }
              patches:
                - { fromFieldPath: spec.size, toFieldPath: data.size }
                - { fromFieldPath: spec.gone, toFieldPath: data.gone }
                - { type: ToCompositeFieldPath, fromFieldPath: metadata.uid, toFieldPath: spec.id }
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {references} @reads composition.yaml:9
      - breaking attribute-removed barns.farm.example.com/v1:spec.id {config} @sets composition.yaml:10

  - name: a patch path that asks for billions of items is refused
    new: *composed
    documents:
      composition.json:
        apiVersion: apiextensions.crossplane.io/v1
        kind: Composition
        spec: { resources: [{ base: *red, patches: [{ toFieldPath: "spec.loft[9000000000].hay" }] }] }
    expect:
      - "undecided document-unreadable composition.json: @declares composition.json:1"

  - name: manifests in Terraform code
    old: *before
    new: *after
    options: *folder
    documents:
      main.tf: |
        resource "kubernetes_manifest" "a" {
          manifest = {
            apiVersion = "farm.example.com/v1"
            kind       = "Barn"
            spec = {
              owner = var.owner
              gone  = "x"
            }
          }
        }
        resource "kubernetes_manifest" "b" {
          manifest = yamldecode(<<-YAML
            apiVersion: farm.example.com/v1
            kind: Barn
            spec:
              size: ${var.size}
          YAML
          )
        }
        resource "kubernetes_manifest" "c" {
          manifest = { apiVersion = "farm.example.com/v1", kind = "Barn", spec = { owner = "ann", gone = null } }
        }
      other.tf.json:
        resource: { kubernetes_manifest: { d: { manifest: { apiVersion: farm.example.com/v1, kind: Barn, spec: "${var.spec}" } } } }
      variables.tf: variable "owner" {}
    expect:
      - breaking attribute-removed barns.farm.example.com/v1:spec.gone {config} @sets main.tf:7 @sets other.tf.json:1
      - breaking became-required barns.farm.example.com/v1:spec.owner {config} @omits main.tf:15 @sets other.tf.json:1
    says: [kubernetes_manifest.a.manifest.spec.gone, "Files of other kinds were skipped: 1."]
