envelope: { main.tf: $CASE }
cases:
  - name: a module's types narrow and widen as Terraform converts
    old: |
      variable "heat" { type = number }
      variable "hours" { type = string }
      variable "notes" {}
      variable "tags" { type = map(string) }
      variable "sides" { type = list(string) }
      variable "pair" { type = tuple([string, list(string)]) }
      variable "door" { type = object({ width = number }) }
      variable "loose" { type = list(number) }
    new: |
      variable "heat" { type = string }
      variable "hours" { type = number }
      variable "notes" { type = map(any) }
      variable "tags" { type = object({ team = optional(string) }) }
      variable "sides" { type = set(string) }
      variable "pair" { type = list(string) }
      variable "door" { type = map(object({ width = number })) }
      variable "loose" { type = any }
    expect:
      - breaking type-changed :door {config}
      - breaking type-changed :hours {config}
      - breaking type-changed :notes {config}
      - breaking type-changed :pair {config}
      - breaking type-changed :tags {config}
      - warning type-changed :heat {config}
      - warning type-changed :sides {config}

  - name: a module's defaults are compared once converted, and a new one is no warning
    old: |
      variable "hours" {
        type    = number
        default = "3"
      }
      variable "door" {
        type    = object({ width = number, bolt = optional(bool, true) })
        default = { width = 1 }
      }
      variable "lid" {
        type    = object({ size = number })
        default = { size = 1 }
      }
      variable "fuel" { default = null }
    new: |
      variable "hours" {
        type    = number
        default = 3
      }
      variable "door" {
        type    = object({ width = optional(number, 1), bolt = optional(bool, false), pane = optional(number, 2) })
        default = {}
      }
      variable "lid" {
        type    = object({ size = number, knob = optional(bool, true) })
        default = { size = 2 }
      }
      variable "fuel" { default = "wood" }
      variable "glaze" { default = "red" }
    expect:
      - warning default-changed :door.bolt {config}
      - warning default-changed :fuel {config}
      - warning default-changed :lid {config}
      - info attribute-added :door.pane
      - info requirement-relaxed :door.width
      - info attribute-added :glaze
      - info attribute-added :lid.knob

  - name: a module's variable changes what it makes of null
    old: |
      variable "a" {}
      variable "b" { default = 1 }
      variable "c" {
        default  = 1
        nullable = false
      }
      variable "d" { nullable = false }
    new: |
      variable "a" { nullable = false }
      variable "b" {
        default  = 1
        nullable = false
      }
      variable "c" { default = 1 }
      variable "d" {}
    expect:
      - breaking constraint-tightened :a {config}
      - warning null-changed :b {config}
      - warning null-changed :c {config}

  - name: a module's variable and its output of the same name go their own ways
    old: |
      variable "shelves" { type = list(string) }
      variable "fuel" {
        type        = string
        description = "What burns."
      }
      output "shelves" { value = local.racks }
      output "fuel" { value = upper(var.fuel) }
    new: |
      variable "shelves" { type = list(string) }
      variable "energy" {
        type        = string
        description = "What burns."
      }
      output "racks" { value = local.racks }
    expect:
      - breaking attribute-removed :fuel {references}
      - breaking attribute-moved :fuel -> energy (high) {config}
      - breaking attribute-moved :shelves -> racks (high) {references}
    says: ["The output `fuel` was removed", both have the same description]

  - name: a module's outputs show some of their type
    old: |
      resource "orchard_tree" "apple" { count = 2 }
      variable "rows" { type = list(string) }
      output "id" { value = orchard_tree.apple[0].id }
      output "same" { value = element(concat(orchard_tree.apple.*.id, [""]), 0) }
      output "names" { value = [for tree in orchard_tree.apple : tree.name] }
      output "rows" { value = var.rows }
      output "site" { value = { soil = "loam", slope = 3 } }
      output "opaque" { value = "text" }
    new: |
      resource "orchard_tree" "apple" { count = 2 }
      variable "rows" { type = set(string) }
      output "id" { value = orchard_tree.apple[*].id }
      output "same" { value = try(orchard_tree.apple[0].id, "") }
      output "names" { value = { for tree in orchard_tree.apple : tree.id => tree.name } }
      output "rows" { value = var.rows }
      output "site" { value = { soil = "loam" } }
      output "opaque" { value = data.orchard_map.all.text }
    expect:
      - breaking type-changed :id {references}
      - breaking type-changed :names {references}
      - breaking type-changed :rows {references}
      - breaking attribute-removed :site.slope {references}
      - warning type-changed :rows {config}

  - name: a module's output is sensitive if it is made of a sensitive variable
    old: |
      variable "key" {}
      locals { url = "https://${var.key}@kiln" }
      output "url" { value = local.url }
      output "bare" { value = var.key }
    new: |
      variable "key" { sensitive = true }
      locals { url = "https://${var.key}@kiln" }
      output "url" { value = local.url }
      output "bare" { value = nonsensitive(var.key) }
    expect:
      - breaking became-sensitive :url {references}

  - name: a module's validations that refuse more have a witness
    old: |
      variable "fuel" {
        type = string
        validation { condition = contains(["wood", "peat"], var.fuel) }
      }
      variable "label" {
        type = string
        validation { condition = can(regex("^[a-z]{2,9}$", var.label)) }
      }
      variable "shelves" { type = list(object({ depth = optional(number, 9), wood = string })) }
      variable "racks" { type = map(object({ wood = string })) }
      variable "range" { type = string }
    new: |
      locals { fuels = ["wood", "gas"] }
      variable "fuel" {
        type = string
        validation { condition = contains(local.fuels, var.fuel) }
      }
      variable "label" {
        type = string
        validation { condition = can(regex("^[a-z]{2,8}$", var.label)) }
      }
      variable "shelves" {
        type = list(object({ depth = optional(number, 9), wood = string }))
        validation { condition = alltrue([for shelf in var.shelves : shelf.depth <= 20]) }
      }
      variable "racks" {
        type = map(object({ wood = string }))
        validation { condition = alltrue([for rack in values(var.racks) : rack.wood == "oak" || rack.wood == "ash"]) }
      }
      variable "range" {
        type = string
        validation { condition = length(split("-", var.range)) == 2 }
      }
    expect:
      - breaking enum-narrowed :fuel {config}
      - breaking constraint-tightened :label {config}
      - breaking enum-narrowed :racks.*.wood {config}
      - breaking constraint-tightened :range {config}
      - breaking constraint-tightened :shelves {config}
    says: ['{"fuel":"peat"}']

  - name: a module's validations that are reworded, widened or about new things refuse nothing
    old: |
      variable "fuel" {
        type = string
        validation { condition = var.fuel == "wood" || var.fuel == "peat" }
      }
      variable "heat" {
        type    = number
        default = null
        validation { condition = var.heat == null ? true : var.heat >= 100 && var.heat <= 900 }
      }
      variable "racks" {
        type = map(object({ wood = string }))
        validation { condition = alltrue([for r in var.racks : lower(r.wood) != "fir"]) }
      }
      variable "label" {
        type = string
        validation { condition = length(var.label) < 9 }
      }
    new: |
      variable "fuel" {
        type = string
        validation { condition = contains(["gas", "peat", "wood"], var.fuel) }
      }
      variable "heat" {
        type    = number
        default = null
        validation { condition = var.heat == null || (var.heat > 0 && 1200 >= var.heat) }
      }
      variable "racks" {
        type = map(object({ wood = string, oil = optional(string), pegs = optional(list(string), []) }))
        validation { condition = alltrue([for rack in var.racks : lower(rack.wood) != "fir"]) }
        validation { condition = alltrue([for rack in var.racks : upper(rack.oil) == "TUNG" if rack.oil != null]) }
        validation { condition = alltrue(flatten([for rack in var.racks : [for peg in rack.pegs : title(peg) == peg]])) }
      }
      variable "label" { type = string }
      variable "low" { default = 1 }
      variable "high" {
        default = 2
        validation { condition = var.high > var.low }
      }
      variable "sealed" {
        type    = bool
        default = false
        validation { condition = !var.sealed || var.heat != null }
      }
    expect:
      - info enum-widened :fuel
      - info constraint-loosened :heat
      - info attribute-added :high
      - info constraint-loosened :label
      - info attribute-added :low
      - info attribute-added :racks.*.oil
      - info attribute-added :racks.*.pegs
      - info attribute-added :sealed

  - name: a module's validation that can be neither run nor compared is undecided
    old: variable "zone" { type = string }
    new: |
      variable "zone" {
        type = string
        validation { condition = contains(data.orchard_zones.all.names, var.zone) }
      }
    expect:
      - undecided constraint-tightened :zone {config}

  - name: a module's own faults
    new: |
      variable "quoted" { type = "string" }
      variable "odd" { type = lists(string) }
      variable "version" {}
      variable "heat" {
        type    = number
        default = "high"
      }
      variable "lid" {
        default  = null
        nullable = false
      }
      variable "fuel" {
        default = null
        validation { condition = length(var.fuel) > 0 }
      }
      resource "orchard_tree" "apple" {}
      resource "orchard_tree" "apple" {}
      moved {
        from = orchard_tree.apple
        to   = orchard_tree.pear
      }
      moved {
        from = orchard_tree.x
        to   = orchard_tree.y
      }
      moved {
        from = orchard_tree.y
        to   = orchard_tree.x
      }
      moved {
        from = orchard_tree.plum[var.heat]
        to   = orchard_tree.fig
      }
      removed { from = orchard_tree.apple }
    expect:
      - "breaking schema-invalid : {config}"
      - breaking schema-invalid :heat {config}
      - breaking schema-invalid :lid {config}
      - breaking schema-invalid :odd {config}
      - breaking schema-invalid :quoted {config}
      - breaking schema-invalid :version {config}
      - warning schema-invalid :fuel {config}
    says: [is declared twice, "is moved, and still declared", lead back to it, constant keys, "is removed, and still declared"]

  - name: a module's list of values is widened, whatever `contains` makes of null
    old: |
      variable "fuel" {
        type    = string
        default = "wood"
        validation { condition = contains(["wood"], var.fuel) }
      }
      variable "glaze" {
        type = string
        validation { condition = contains(["red", null], var.glaze) }
      }
    new: |
      variable "fuel" {
        type    = string
        default = "wood"
        validation { condition = contains(["wood", "gas"], var.fuel) }
      }
      variable "glaze" {
        type = string
        validation { condition = contains(["red", "blue", null], var.glaze) }
      }
    expect:
      - info enum-widened :fuel
      - info enum-widened :glaze
