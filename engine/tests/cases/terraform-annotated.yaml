# Facts that a provider's source adds to its dumps.
envelope:
  format_version: "1.0"
  provider_schemas: { acme/farm: { resource_schemas: { farm_barn: $CASE } } }

cases:
  - name: allowed values are compared where both versions know them
    old: &five
      block:
        attributes: { a: &string { type: string, optional: true }, b: *string, c: *string, d: *string, e: *string }
    new: *five
    annotations:
      - resources: { farm_barn: { allowed: { a: [oak, pine], b: [oak], c: null, d: [oak] }, any_case: [d] } }
      - resources: { farm_barn: { allowed: { a: [oak], b: [oak, ash], c: [oak], d: [oak], e: [oak] } } }
    expect:
      - breaking enum-narrowed farm_barn:a {config}
      - breaking enum-narrowed farm_barn:c {config}
      - breaking enum-narrowed farm_barn:d {config}
      - info enum-widened farm_barn:b
    says: [no longer lists "pine", allowed any string, allowed its values in any case]

  - name: values that come to be allowed in any case, or with no list, break nobody
    old: *five
    new: *five
    annotations:
      - resources: { farm_barn: { allowed: { a: [oak, pine], b: [oak] } } }
      - resources: { farm_barn: { allowed: { a: [Pine, Oak] }, any_case: [a], complete: [allowed] } }
    expect:
      - info enum-widened farm_barn:a

  - name: only a value that is no longer allowed is hit
    old: &listed
      block:
        attributes: { wood: *string, doors: { type: number, optional: true }, feeds: { type: [list, string], optional: true } }
    new: *listed
    annotations:
      - resources: { farm_barn: { allowed: { wood: [oak, pine], doors: [1, 2], feeds: [hay, oats] } } }
      - resources: { farm_barn: { allowed: { wood: [oak], doors: [1], feeds: [hay] }, any_case: [wood] } }
    documents:
      main.tf: |
        resource "farm_barn" "fine" {
          wood  = "OAK"
          doors = "1"
          feeds = ["hay"]
        }
        resource "farm_barn" "hit" {
          wood  = "pine"
          doors = 2
          feeds = ["hay", "oats"]
        }
        resource "farm_barn" "open" {
          feeds = ["hay", data.farm_feed.x.name]
        }
    expect:
      - breaking enum-narrowed farm_barn:doors {config} @sets main.tf:8
      - breaking enum-narrowed farm_barn:feeds {config} @sets main.tf:9 @sets main.tf:12
      - breaking enum-narrowed farm_barn:wood {config} @sets main.tf:7

  - name: a changed default says whether it replaces those who leave it out
    old: *five
    new: *five
    annotations:
      - resources: { farm_barn: { defaults: { a: oak, b: oak, c: oak } } }
      - resources: { farm_barn: { defaults: { a: ash, b: ash, c: ash }, immutable: [a], mutable: [b] } }
    documents:
      main.tf: |
        resource "farm_barn" "bare" {}
        resource "farm_barn" "pinned" { a = "oak" }
    expect:
      - warning default-changed farm_barn:a {config replacement} @omits main.tf:1
      - warning default-changed farm_barn:b {config} @omits main.tf:1 @omits main.tf:2
      - warning default-changed farm_barn:c {config} @omits main.tf:1 @omits main.tf:2
    says: [may be replaced, nothing is replaced, forces replacement is not known]

  - name: a notice and a conflict name targets that the names do not
    old: { block: { attributes: { hue: &going { type: string, optional: true, deprecated: true }, timber: *going, paint: *string, wood: *string } } }
    new: { block: { attributes: { paint: *string, wood: *string } } }
    annotations:
      - resources: { farm_barn: { notices: { hue: "Use `paint` instead." }, successors: { timber: wood } } }
      - null
    expect:
      - breaking attribute-moved farm_barn:hue -> paint (declared) {config references state}
      - breaking attribute-moved farm_barn:timber -> wood (medium) {config references state}
    says: [did not allow both to be set]
