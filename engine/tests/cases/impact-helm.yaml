envelope: $CASE
cases:
  - name: a values file is told which of its keys are lost, and which were never read
    old: &old
      Chart.yaml: &chart { apiVersion: v2, name: kiln, version: 1.0.0 }
      values.yaml: { maxHeat: 900, shelf: { depth: 1 }, fuel: wood }
      templates/a.yaml: "{{ .Values.maxHeat }} {{ toYaml .Values.shelf }} {{ .Values.fuel }} {{ .Values.glaze }} {{ .Values.timer }}"
    new: &new
      Chart.yaml: *chart
      values.yaml: { heat: { max: 900 }, shelf: { depth: 1 }, fuel: wood }
      values.schema.json: { type: object, required: [fuel], properties: { fuel: { type: string }, timer: { type: integer, maximum: 500 } } }
      templates/a.yaml: "{{ .Values.heat.max }} {{ .Values.shelf.depth }} {{ .Values.fuel }} {{ .Values.timer }}"
    documents:
      values.yaml: "maxHeat: 1000\nshelf:\n  depth: 2\n  width: hunter2\nfule: gas\nglaze: null\n"
    expect:
      - breaking attribute-moved :maxHeat -> heat.max (high) {config} @sets values.yaml:1
      - breaking attribute-removed :shelf.width {config} @sets values.yaml:4
      - warning key-unread :fule {config} @sets values.yaml:5
    says: ["The nearest key that is read is `fuel`"]
    hides: [hunter2]

  - name: scalars are those of YAML 1.1, and of two equal keys the last counts
    old: *old
    new: *new
    documents:
      values.yaml: "timer: 9999\nfuel: no\ntimer: 0755\n"
    expect:
      - breaking invalid-value :fuel {config} @sets values.yaml:2

  - name: null deletes a default, which a later file can bring back
    old: *old
    new: *new
    documents:
      a.yaml: "fuel: null\nglaze: red\n"
      b.yaml: "fuel: gas\nglaze: blue\n"
    expect:
      - breaking attribute-removed :glaze {config} @sets a.yaml:2 @sets b.yaml:2

  - name: null deletes a default that is required
    old: *old
    new: *new
    documents:
      values.yaml: "fuel: ~\n"
    expect:
      - breaking invalid-value :fuel {config} @sets values.yaml:1

  - name: a blank values file is no pass
    old: *old
    new: *new
    documents: { out.yaml: "\n" }
    expect:
      - "undecided nothing-checked : @declares out.yaml:1"

  - name: a values file of comments stands for the defaults
    old: *old
    new: *new
    documents: { values.yaml: "# fuel: gas\n" }
    expect: []

  - name: a key that the user's own template reads is no typo
    new: *old
    documents:
      values.yaml: "fuel: '{{ .Values.mine }}'\nmine: gas\n"
    expect: []

  - name: a HelmRelease has values of its own and from a ConfigMap, and one of another chart is skipped
    old: *old
    new: *new
    documents:
      flux.yaml: |
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: { name: ours }
        spec:
          chart: { spec: { chart: kiln } }
          valuesFrom: [{ kind: ConfigMap, name: base }, { kind: Secret, name: elsewhere }]
          values:
            glaze: red
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: { name: base }
        data:
          values.yaml: |
            maxHeat: 1000
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: { name: theirs }
        spec: { chart: { spec: { chart: loom } }, values: { glaze: red } }
    expect:
      - breaking attribute-removed :glaze {config} @sets flux.yaml:8
      - breaking attribute-moved :maxHeat -> heat.max (high) {config} @sets flux.yaml:15
    says: [loom (1), that was not given]

  - name: an Application has values in files, in a string and in parameters
    old: *old
    new: *new
    documents:
      apps/kiln.yaml: |
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: { name: kiln }
        spec:
          sources:
            - chart: kiln
              helm:
                valueFiles: [$repo/envs/prod.yaml]
                values: |
                  glaze: red
                parameters:
                  - { name: timer, value: "600" }
            - { ref: repo }
      envs/prod.yaml: "maxHeat: 1000\n"
    expect:
      - breaking attribute-removed :glaze {config} @sets apps/kiln.yaml:10
      - breaking attribute-moved :maxHeat -> heat.max (high) {config} @sets envs/prod.yaml:1
      - breaking invalid-value :timer {config} @sets apps/kiln.yaml:12

  - name: a kustomization has values in a file and inline
    old: *old
    new: *new
    documents:
      base/kustomization.yaml: "helmCharts:\n- name: kiln\n  valuesFile: ../kiln.yaml\n  valuesInline:\n    glaze: red\n- name: loom\n  valuesFile: loom.yaml\n"
      base/loom.yaml: "threads: 3\n"
      kiln.yaml: "maxHeat: 1000\n"
    expect:
      - breaking attribute-removed :glaze {config} @sets base/kustomization.yaml:5
      - breaking attribute-moved :maxHeat -> heat.max (high) {config} @sets kiln.yaml:1

  - name: an umbrella chart gives a dependency the values under its alias, and global
    old: *old
    new:
      <<: *old
      values.schema.json: { type: object, additionalProperties: false, properties: { maxHeat: {}, shelf: {}, fuel: {}, glaze: {}, timer: {}, enabled: {} } }
    documents:
      Chart.yaml: "name: studio\ndependencies:\n- { name: kiln, alias: oven, condition: oven.enabled }\n"
      values.yaml: "title: studio\noven:\n  enabled: true\n  fuel: gas\n"
    expect:
      - breaking attribute-removed :global {config} @sets Chart.yaml:3

  - name: values that run into a new fail
    old: *old
    new:
      <<: *old
      templates/b.yaml: '{{ if and .Values.glaze (eq .Values.fuel "gas") }}{{ fail "gas spoils a glaze" }}{{ end }}'
    documents:
      values.yaml: "glaze: red\nfuel: gas\n"
    expect:
      - breaking invalid-value :fuel {config} @sets values.yaml:2
    says: [gas spoils a glaze]

  - name: files that are found in a folder are no layers, and those of other tools are skipped
    old: *old
    new: *new
    options: { in_folder: true }
    documents:
      compose.yaml: "services: {}\n"
      dev.yaml: "timer: 600\n"
      prod.yaml: "timer: 400\n"
    expect:
      - breaking invalid-value :timer {config} @sets dev.yaml:1

  - name: a schema is followed to the copies that the package has of what it refers to
    old: *old
    new:
      Chart.yaml: { apiVersion: v2, name: kiln, version: 2.0.0, dependencies: [{ name: bricks }] }
      values.schema.json: { $ref: "https://charts.example/bricks/values.schema.json" }
      templates/a.yaml: "{{ .Values.timer }}"
      charts/bricks/Chart.yaml: { apiVersion: v2, name: bricks, version: 2.0.0, type: library }
      charts/bricks/values.schema.json:
        $id: https://charts.example/bricks/values.schema.json
        properties: { timer: { $ref: "schemas/clock.json#/minutes" }, fuel: { $ref: "https://other.example/fuel.json" } }
      charts/bricks/schemas/clock.json: { minutes: { type: integer, maximum: 500 } }
    documents:
      values.yaml: "timer: 9999\n"
    expect:
      - breaking invalid-value :timer {config} @sets values.yaml:1
    says: ["https://other.example/fuel.json"]
