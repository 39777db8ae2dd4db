envelope: $CASE
cases:
  - name: the config reading allows new keys and minds dropped ones
    old: &open-a { type: object, properties: { a: &string { type: string } } }
    new: &open-b { type: object, properties: { b: &integer { type: integer } } }
    expect: ["breaking attribute-removed :a {config}", "info attribute-added :b"]
    says: [the setting is ignored]

  - name: the strict reading is the other way round
    old: *open-a
    new: *open-b
    options: { reading: strict }
    expect: ["breaking type-changed :b {config}", "info attribute-added :b"]
    says: ['"document":{"b":true}']

  - name: a new key that can only be null refuses what users already set
    old: *open-a
    new: { type: object, properties: { a: *string, image: { type: object, properties: { tag: { type: "null" } } } } }
    expect:
      - breaking type-changed :image.tag {config}
      - info attribute-added :image

  - name: closing an object, and removing a key from a closed one
    old: { properties: { open: { type: object }, closed: { additionalProperties: false, properties: { a: *string } } } }
    new: { properties: { open: { type: object, additionalProperties: false }, closed: { additionalProperties: false } } }
    expect: ["breaking attribute-removed :closed.a {config}", "breaking constraint-tightened :open {config}"]
    says: ['"document":{"closed":{"a":"a"}}']

  - name: inlining, renaming and unwrapping are no change
    old:
      $defs: { Size: &size { type: string, enum: [s, m] }, Tree: { properties: { kids: { items: { $ref: "#/$defs/Tree" } } } } }
      properties: { a: { allOf: [{ $ref: "#/$defs/Size" }], default: s }, b: { $ref: "#/$defs/Size" }, c: { $ref: "#/$defs/Tree" } }
    new:
      $id: https://example.com/farm.json
      $defs: { S: { $anchor: size, anyOf: [{ const: m }, { const: s }] }, T: { $id: tree.json, properties: { kids: { items: { $ref: "#" } } } } }
      properties: { a: { $ref: "#size", default: s }, b: *size, c: { $ref: tree.json } }
    expect: []

  - name: a recursive type is reported once
    old: { properties: { wait: { type: [string, integer] }, routes: { type: array, items: { $ref: "#" } } } }
    new: { properties: { wait: *string, routes: { type: array, items: { $ref: "#" } } } }
    expect: ["breaking type-changed :wait {config}"]

  - name: bounds count only if they refuse something
    old: { properties: { a: { type: integer, exclusiveMinimum: 0 }, b: { type: number, minimum: 0 }, c: { type: integer, multipleOf: 6 }, d: *size } }
    new:
      properties:
        a: { type: integer, minimum: 1 }
        b: { type: number, exclusiveMinimum: 0 }
        c: { type: number, multipleOf: 1.5 }
        d: { type: string, maxLength: 1 }
    expect:
      - breaking constraint-tightened :b {config}
      - info constraint-loosened :c
      - info constraint-loosened :d
    says: ["more than 0, in place of at least 0", '"document":{"b":0}']

  - name: patterns are compared by what they match
    old: { properties: { a: { type: string, pattern: "^[a-c]+$" }, b: { type: string, pattern: "^\\d+$" }, c: *string } }
    new: { properties: { a: { type: string, pattern: "^\\w*$" }, b: { type: string, pattern: "^[1-9][0-9]*$" }, c: { type: string, pattern: "[a-z]*" } } }
    expect:
      - breaking constraint-tightened :b {config}
      - info constraint-loosened :a
    says: ['"document":{"b":"0"}']

  - name: a pattern with no automaton is undecided
    old: { type: string, pattern: "^[a-z]+$" }
    new: { type: string, pattern: "^(?!root$)[a-z]+$" }
    expect: ["undecided constraint-tightened : {config}"]

  - name: a wider oneOf branch makes a value match twice
    old: { properties: { port: { oneOf: [*integer, *string] } } }
    new: { properties: { port: { oneOf: [*integer, { type: [string, number] }] } } }
    expect:
      - breaking constraint-tightened :port {config}
      - info constraint-loosened :port

  - name: variants are paired by their tags
    old:
      type: array
      items:
        anyOf:
          - &variant { type: object, required: [kind], additionalProperties: false, properties: { kind: { const: disk }, size: *integer } }
          - { <<: *variant, properties: { kind: { const: tape }, size: *integer } }
          - { <<: *variant, properties: { kind: { const: cloud }, size: *integer, bucket: *string } }
    new:
      type: array
      items:
        anyOf:
          - { <<: *variant, properties: { kind: { const: tape }, size: { type: integer, minimum: 1 } } }
          - *variant
    expect: ["breaking attribute-removed :[*].bucket {config}", "breaking constraint-tightened :[*].size {config}"]
    says: ['"document":[{"kind":"tape","size":0}]']

  - name: maps, dependencies and tuples
    old:
      $schema: http://json-schema.org/draft-07/schema
      properties: { hosts: { patternProperties: { "^x-": { properties: { ip: *string } } } }, pair: { items: [*string] }, tls: { properties: { key: *string } } }
    new:
      $schema: https://json-schema.org/draft/2020-12/schema#
      properties:
        hosts: { patternProperties: { "^x-": { properties: { ip: *string }, required: [ip] } } }
        pair: { prefixItems: [*string], items: false }
        tls: { properties: { key: *string }, dependentRequired: { key: [cert] } }
    expect:
      - breaking became-required :hosts.*.ip {config}
      - breaking constraint-tightened :pair {config}
      - breaking constraint-tightened :tls {config}

  - name: a condition on a new key hurts no config
    old: { type: object, properties: { name: *string } }
    new: { type: object, properties: { name: *string, tls: { type: boolean } }, dependentRequired: { tls: [name] } }
    expect: ["info attribute-added :tls"]

  - name: before 2019 a reference hides its siblings
    old: { $schema: "http://json-schema.org/draft-04/schema#", definitions: { s: *string }, properties: { a: { $ref: "#/definitions/s" } } }
    new: { $schema: "http://json-schema.org/draft-04/schema#", definitions: { s: *string }, properties: { a: { $ref: "#/definitions/s", maxLength: 1 } } }
    expect: []

  - name: an outside reference equals itself and nothing else
    old: { properties: { a: &outside { $ref: "https://example.com/a.json" }, b: *outside, c: *string } }
    new: { properties: { a: *outside, b: { $ref: "https://example.com/b.json" }, c: *integer } }
    expect: ["breaking type-changed :c {config}", "undecided constraint-tightened :b {config}"]
    says: [compared by name only]

  - name: marks count beside a reference, and cover their subtree
    old:
      $defs: { Size: *size }
      properties: { a: { $ref: "#/$defs/Size" }, b: { immutable: true, properties: { c: *string } }, d: *string, e: *string, f: *string }
    new:
      $defs: { Size: *size }
      properties:
        a: { $ref: "#/$defs/Size", x-immutable: true }
        b: { properties: { c: { type: string, immutable: true } } }
        d: { type: string, readOnly: true }
        e: { type: string, deprecated: true }
        f: { type: string, format: email }
    expect:
      - breaking became-immutable :a {replacement}
      - breaking became-read-only :d {config}
      - warning deprecated :e {config}
      - warning constraint-tightened :f {config}
      - info became-mutable :b
    says: ['"document":{"a":"s"},"edited":{"a":"m"}']

  - name: CloudFormation's pointers follow the document, and read-only values may change
    old:
      definitions: &tags { Tag: { properties: { Key: *string } } }
      properties: { Tags: &tag-list { type: array, items: { $ref: "#/definitions/Tag" } }, Arn: *string }
      readOnlyProperties: [/properties/Arn, /properties/Gone]
    new:
      definitions: *tags
      properties: { Tags: *tag-list, Arn: { type: string, maxLength: 9 } }
      readOnlyProperties: [/properties/Arn]
      createOnlyProperties: [/properties/Tags/*/Key]
    expect: ["breaking became-immutable :Tags[*].Key {replacement}"]

  - name: a changed default is one warning, however many parents repeat it
    old: { properties: { image: { default: { tag: a }, properties: { tag: { default: a } } } } }
    new: { properties: { image: { default: { tag: b }, properties: { tag: { default: b } } } } }
    expect: ["warning default-changed :image.tag {config}"]

  - name: a key that a pattern with no automaton may admit is not new
    old: &lookahead { type: object, patternProperties: { "^(?=x)": true }, additionalProperties: false }
    new: { <<: *lookahead, dependentRequired: { x: [y] } }
    expect: ["breaking constraint-tightened : {config}"]

  - name: a version that accepts nothing has nothing to lose
    old: { type: object, required: [x], additionalProperties: false, properties: { a: *string } }
    new: { type: object, required: [x], additionalProperties: false, properties: { a: *integer } }
    expect: ["warning type-changed :a {config}"]

  - name: sloppy annotations do not cost the witness
    old: { title: null, properties: { title: { type: string, examples: x, deprecated: soon } } }
    new: { title: null, properties: { title: *integer } }
    expect: ["breaking type-changed :title {config}"]
    says: ['"document":{"title":"a"}']

  - name: a rewritten pattern does not hide what changed under it
    old: { additionalProperties: false, patternProperties: { "^[a-z]+$": { properties: { a: *string, b: *string } } } }
    new: { additionalProperties: false, patternProperties: { "^[a-z0-9]+$": { properties: { a: *string } } } }
    expect: ["breaking attribute-removed :*.b {config}"]

  - name: a loosely spelled pattern costs no witness, and neither does a long list of distinct items
    old: { properties: { a: &loose { type: string, pattern: "^[\\w-.]+\\Z" }, b: &distinct { type: array, items: *string, uniqueItems: true } } }
    new: { properties: { a: *loose, b: { <<: *distinct, maxItems: 200 } } }
    expect: ["breaking constraint-tightened :b {config}"]
    says: ['"a199"']

  - name: an object that declares no keys is a map, whose keys are the user's
    old: { properties: { a: { type: object }, b: { type: object, additionalProperties: true }, c: *open-a, d: { type: object }, e: { type: object } } }
    new:
      properties:
        a: *open-b
        b: *open-b
        c: { type: object, properties: { a: *string, b: *integer } }
        d: { type: object, properties: { anything: { description: a note } } }
        e: { type: object, dependentRequired: { key: [cert] } }
    options: { severities: [breaking, undecided] }
    expect:
      - breaking type-changed :a.b {config}
      - breaking type-changed :b.b {config}
      - breaking constraint-tightened :e {config}

  - name: each kind of loosening is an info
    old:
      properties:
        bound: { type: integer, maximum: 5 }
        pattern: { type: string, pattern: "^a+$" }
        dropped: { type: array, uniqueItems: true, minItems: 1 }
        listed: *size
        nullable: { anyOf: [*size, { type: "null" }] }
        type: *integer
        union: *string
        closed: { additionalProperties: false, properties: { a: *string } }
    new:
      properties:
        bound: { type: integer, maximum: 6 }
        pattern: { type: string, pattern: "^[ab]+$" }
        dropped: { type: array }
        listed: *string
        nullable: { anyOf: [{ enum: [s, m, l] }, { type: "null" }] }
        type: { type: number }
        union: { anyOf: [*string, *integer] }
        closed: { properties: { a: *string } }
    expect:
      - info constraint-loosened :bound
      - info constraint-loosened :closed
      - info constraint-loosened :dropped
      - info constraint-loosened :listed
      - info enum-widened :nullable
      - info constraint-loosened :pattern
      - info constraint-loosened :type
      - info constraint-loosened :union
    says: ["at most 6, in place of at most 5", "number, in place of integer"]

  - name: a condition that was idle, or is replaced by one that refuses something, is not loosened
    old: { properties: { a: { <<: *size, maxLength: 9 }, b: { type: string, pattern: "^a" }, c: *string, d: &shut { additionalProperties: false, properties: { a: *string } } } }
    new: { properties: { a: *size, b: { type: string, pattern: "^b" }, c: *integer, d: { <<: *shut, properties: { a: *string, b: *string } } } }
    expect:
      - breaking constraint-tightened :b {config}
      - breaking type-changed :c {config}
      - info attribute-added :d.b

  - name: a key that is declared only under a condition can be tightened
    old:
      properties: { kind: *string }
      if: &is-barn { properties: { kind: { const: barn } }, required: [kind] }
      then: { properties: { doors: { maximum: 4 } } }
    new: { properties: { kind: *string }, if: *is-barn, then: { properties: { doors: { maximum: 3 } } } }
    expect:
      - "breaking constraint-tightened : {config}"
    says: ['"doors":4']

  - name: a key that is declared under one condition is new under another
    old: { properties: { kind: *string }, if: *is-barn, then: &doors { properties: { doors: *integer } } }
    new: { properties: { kind: *string }, if: *is-barn, then: *doors, else: { properties: { doors: *string } } }
    expect: []
