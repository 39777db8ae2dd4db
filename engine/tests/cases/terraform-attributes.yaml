# Each case is the block of one resource whose state version stays the same.
envelope:
  provider_schemas:
    example.com/acme/farm:
      resource_schemas:
        farm_barn: { version: 3, block: $CASE }
cases:
  - name: a removed block is one finding
    old:
      attributes: { colour: &string { type: string, optional: true } }
      block_types: { loft: { nesting_mode: list, block: { attributes: { hay: *string, ladder: *string } } } }
    new: { attributes: { owner: *string } }
    expect:
      - breaking attribute-removed farm_barn:colour {config references state}
      - breaking attribute-removed farm_barn:loft {config references state}
      - info attribute-added farm_barn:owner

  - name: a removed output hurts no configuration
    old: { attributes: { url: &computed { type: string, computed: true } } }
    new: {}
    expect: ["breaking attribute-removed farm_barn:url {references state}"]

  - name: required is judged as input, and not inside a new optional block
    old: { attributes: { a: *string, b: &required { type: string, required: true } } }
    new:
      attributes: { a: *required, b: *string, c: *required }
      block_types: { silo: { nesting_mode: list, block: { attributes: { grain: *required } } } }
    expect:
      - breaking became-required farm_barn:a {config}
      - breaking required-added farm_barn:c {config}
      - info requirement-relaxed farm_barn:b
      - info attribute-added farm_barn:silo

  - name: flags
    old:
      attributes:
        a: *string
        b: &filled { type: string, optional: true, computed: true }
        c: *string
        d: { type: string, optional: true, sensitive: true }
        e: *string
        f: *string
        g: *string
    new:
      attributes:
        a: *computed
        b: *string
        c: { type: string, optional: true, sensitive: true }
        d: *string
        e: { type: string, optional: true, deprecated: true, deprecation_message: Ask the farmer. }
        f: { type: string, optional: true, write_only: true }
        g: *filled
    expect:
      - breaking became-read-only farm_barn:a {config}
      - breaking computed-removed farm_barn:b {config references}
      - breaking became-sensitive farm_barn:c {references}
      - breaking became-write-only farm_barn:f {references}
      - warning sensitivity-removed farm_barn:d {config references}
      - warning deprecated farm_barn:e {config references}
    says: [Ask the farmer.]

  - name: the implicit id turning computed-only is no change
    old: { attributes: { id: *filled } }
    new: { attributes: { id: *computed } }
    expect: []

  - name: scalars convert to strings, and not back
    old: { attributes: { a: &number { type: number, optional: true }, b: *string, c: *number, d: *computed, e: *string } }
    new:
      attributes:
        a: *string
        b: *number
        c: { type: bool, optional: true }
        d: { type: number, computed: true }
        e: { type: dynamic, optional: true }
    expect:
      - breaking type-changed farm_barn:b {config state}
      - breaking type-changed farm_barn:c {config references state}
      - breaking type-changed farm_barn:d {state}
      - breaking type-changed farm_barn:e {state}
      - warning type-changed farm_barn:a {config references}
    says: ["The state version stays at 3, so no upgrader runs"]

  - name: lists and sets differ for references only
    old:
      attributes:
        a: &list { type: [list, string], optional: true }
        b: &set { type: [set, string], optional: true }
        c: { type: [set, number], optional: true }
        d: { type: [map, number], optional: true }
    new: { attributes: { a: *set, b: *list, c: { type: [list, number], optional: true }, d: { type: [map, bool], optional: true } } }
    expect:
      - breaking type-changed farm_barn:a {references}
      - breaking type-changed farm_barn:b {references}
      - breaking type-changed farm_barn:d.* {config references state}
      - warning type-changed farm_barn:c {config references}

  - name: the three nesting forms
    old:
      attributes: { c: &objects { type: [list, [object, { k: string }]], optional: true } }
      block_types:
        a: &blocks { nesting_mode: list, block: &k { attributes: { k: *string } } }
        b: *blocks
        d: { nesting_mode: single, block: *k }
    new:
      attributes:
        a: { optional: true, nested_type: { nesting_mode: list, attributes: { k: *string } } }
        b: *objects
      block_types: { c: *blocks, d: { nesting_mode: list, block: { attributes: { k: *required } } } }
    expect:
      - breaking type-changed farm_barn:a {config}
      - breaking type-changed farm_barn:b {config}
      - breaking type-changed farm_barn:c {config}
      - breaking type-changed farm_barn:d {references state}
      - breaking became-required farm_barn:d.k {config}

  - name: members of an object type
    old: { attributes: { a: *objects, b: { type: [object, { k: string }], optional: true } } }
    new:
      attributes:
        a: { type: [list, [object, { k: string, m: bool }]], optional: true }
        b: { type: [object, { k: string, m: bool, o: bool }, [o]], optional: true }
    expect:
      - breaking required-added farm_barn:a[*].m {config}
      - breaking required-added farm_barn:b.m {config}
      - info attribute-added farm_barn:b.o

  - name: block limits tighten, and a vanished limit proves nothing
    old: { block_types: { a: *blocks, b: *blocks, c: *blocks, d: &one { nesting_mode: list, max_items: 1, block: *k } } }
    new:
      block_types:
        a: *one
        b: { nesting_mode: list, min_items: 1, block: *k }
        c: { nesting_mode: set, block: *k }
        d: *blocks
    expect:
      - breaking constraint-tightened farm_barn:a {config}
      - breaking became-required farm_barn:b {config}
      - breaking type-changed farm_barn:c {references}

  - name: a block of outputs may become a computed attribute
    old: { block_types: { status: { nesting_mode: list, block: { attributes: { k: *computed } } } } }
    new: { attributes: { status: { type: [list, [object, { k: string }]], computed: true } } }
    expect: []

  - name: one change in equal blocks is one finding
    old: { block_types: { north: *blocks, wing: { nesting_mode: single, block: { block_types: { south: *blocks } } } } }
    new: { block_types: { north: &empty { nesting_mode: list }, wing: { nesting_mode: single, block: { block_types: { south: *empty } } } } }
    expect: ["breaking attribute-removed farm_barn:north[*].k +wing.south[*].k {config references state}"]

  - name: moves into a block, in number, and in word order
    old:
      attributes: { roof_height: *number, roof_type: *string, stall: *string, enable_heating: &bool { type: bool, optional: true } }
    new:
      attributes: { stalls: *list, heating_enabled: *bool }
      block_types: { roof: { nesting_mode: list, max_items: 1, block: { attributes: { height: *number, type: *string } } } }
    expect:
      - breaking attribute-moved farm_barn:enable_heating -> heating_enabled (high) {config references state}
      - breaking attribute-moved farm_barn:roof_height -> roof[*].height (high) {config references state}
      - breaking attribute-moved farm_barn:roof_type -> roof[*].type (high) {config references state}
      - breaking attribute-moved farm_barn:stall -> stalls (high) {config references state}
      - info attribute-added farm_barn:roof

  - name: a subtree is known by its fields, is compared with its target, and lends them to nobody else
    old:
      attributes: { flow_rate: *string }
      block_types:
        trough:
          nesting_mode: single
          block: { attributes: { flow_rate: *string, depth: *string, width: *string, lining: *string, drain: *string } }
    new:
      block_types:
        water:
          nesting_mode: single
          block: { attributes: { flow_rate: *string, depth: *required, width: *string, lining: *string, drain: *string } }
    expect:
      - breaking attribute-removed farm_barn:flow_rate {config references state}
      - breaking attribute-moved farm_barn:trough -> water (high) {config references state}
      - breaking became-required farm_barn:trough.depth {config}

  - name: a successor that already existed counts only after a deprecation
    old:
      attributes:
        number_doors: &old { type: string, optional: true, deprecated: true }
        num_doors: *string
        number_gates: *string
        num_gates: *string
        paint: { type: string, optional: true, deprecated: true, deprecation_message: "Use `coating` instead." }
        coating: *string
    new: { attributes: { num_doors: *string, num_gates: *string, coating: *string } }
    expect:
      - breaking attribute-moved farm_barn:number_doors -> num_doors (high) {config references state}
      - breaking attribute-removed farm_barn:number_gates {config references state}
      - breaking attribute-moved farm_barn:paint -> coating (declared) {config references state}

  - name: the successor beside a deprecated attribute may have a word more, less or other
    old:
      attributes:
        pump: *old
        pump_model: *string
        feed_bag_label: *old
        feed_label: *string
        field_name: *old
        field_id: *string
        name: &paired { type: string, optional: true, computed: true, deprecated: true }
        display_name: &filled { type: string, optional: true, computed: true }
        gate_rope_length: *paired
        gate_chain_length: *filled
        heating: *old
        heating_enabled: *bool
    new:
      attributes:
        { pump_model: *string, feed_label: *string, field_id: *string, display_name: *filled, gate_chain_length: *string, heating_enabled: *bool }
    options: { severities: [breaking] }
    expect:
      - breaking attribute-moved farm_barn:feed_bag_label -> feed_label (medium) {config references state}
      - breaking attribute-moved farm_barn:field_name -> field_id (medium) {config references state}
      - breaking computed-removed farm_barn:gate_chain_length {config references}
      - breaking attribute-moved farm_barn:gate_rope_length -> gate_chain_length (medium) {config references state}
      - breaking attribute-moved farm_barn:heating -> heating_enabled (medium) {config references state}
      - breaking attribute-moved farm_barn:name -> display_name (medium) {config references state}
      - breaking attribute-moved farm_barn:pump -> pump_model (medium) {config references state}

  - name: no successor is the id, an output for an input, or a name that only shares the entity's words
    old:
      attributes:
        barn_id: *paired
        id: *filled
        farm_name: *old
        height: { type: string, computed: true, deprecated: true }
        wanted_height: *string
      block_types: &owner { owner: { nesting_mode: single, block: { attributes: { name: *string, barn_name: *string } } } }
    new: { attributes: { id: *filled, wanted_height: *string }, block_types: *owner }
    options: { severities: [breaking] }
    expect:
      - breaking attribute-removed farm_barn:barn_id {config references state}
      - breaking attribute-removed farm_barn:farm_name {config references state}
      - breaking attribute-removed farm_barn:height {references state}

  - name: near misses stay removals
    old: { attributes: { min_size: *number, side_door_code: *old, door_code: *string, feed: *string, name: *string, lock: *string } }
    new:
      attributes: { max_size: *number, door_code: *string, feed_am: *string, feed_pm: *string, locks: *bool }
      block_types: { owner: { nesting_mode: single, block: { attributes: { name: *string } } } }
    options: { severities: [breaking] }
    expect:
      - breaking attribute-removed farm_barn:feed {config references state}
      - breaking attribute-removed farm_barn:lock {config references state}
      - breaking attribute-removed farm_barn:min_size {config references state}
      - breaking attribute-removed farm_barn:name {config references state}
      - breaking attribute-removed farm_barn:side_door_code {config references state}

  - name: opposites, acronyms and longer names are other things
    old: { attributes: { herd_pen_min_count: *number, sqs: *bool, milking: *string, feed_policy_document: *list } }
    new: { attributes: { herd_pen_max_count: *number, sns: *bool, milkingparlour: *string, feed_policy_regions: *list } }
    options: { rules: [attribute-moved] }
    expect: []

  - name: nothing moves between branches that have nothing to do with each other
    old: { block_types: { door_key: { nesting_mode: single, block: { attributes: { owner: *string } } }, pump: &single { nesting_mode: single } } }
    new: { block_types: { door_key: *single, pump: { nesting_mode: single, block: { attributes: { door_owner: *string } } } } }
    options: { severities: [breaking] }
    expect: ["breaking attribute-removed farm_barn:door_key.owner {config references state}"]

  - name: what a sensitive parent covered does not become sensitive
    old: { attributes: { a: { computed: true, sensitive: true, nested_type: { nesting_mode: single, attributes: { k: *computed } } } } }
    new: { attributes: { a: { computed: true, nested_type: { nesting_mode: single, attributes: { k: { <<: *computed, sensitive: true } } } } } }
    expect: ["warning sensitivity-removed farm_barn:a {references}"]
