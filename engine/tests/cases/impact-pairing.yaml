# Which earlier file, and which earlier item of a list, an edited one is compared with.
envelope: $CASE
cases:
  - name: each edited config goes with the earlier one of its path
    new: &zoned { properties: { zone: { type: string, immutable: true } } }
    documents: { old/live/app.yaml: "zone: north", old/test/app.yaml: "zone: south" }
    edited: { new/live/app.yaml: "zone: north", new/test/app.yaml: "zone: west" }
    expect:
      - breaking immutable-value-changed :zone {config replacement} @sets new/test/app.yaml:1

  - name: a config whose path tells nothing is compared with every earlier one
    new: *zoned
    documents: { old/live/app.yaml: "zone: north", old/test/app.yaml: "zone: south" }
    edited: { app.yaml: "zone: north" }
    expect:
      - breaking immutable-value-changed :zone {config replacement} @sets app.yaml:1
