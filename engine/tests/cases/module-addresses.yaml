envelope: $CASE
cases:
  - name: a module's resources that go without a move are destroyed, and their new address is guessed
    old:
      main.tf: |
        resource "orchard_tree" "apple" { rows = var.rows }
        resource "orchard_tree" "pear" { shade = true }
        resource "orchard_well" "main" {}
        resource "orchard_fence" "main" {}
        resource "orchard_gate" "main" {}
        data "orchard_map" "all" {}
    new:
      main.tf: |
        resource "orchard_tree" "first" { rows = var.rows }
        resource "orchard_tree" "second" { shade = true }
        resource "orchard_gate" "north" {}
        resource "orchard_gate" "south" {}
        module "water" { source = "./water" }
      water/main.tf: resource "orchard_well" "main" {}
      examples/main.tf: this is not read
    expect:
      - "breaking entity-removed orchard_fence.main: {state}"
      - "breaking entity-removed orchard_gate.main: {state}"
      - "breaking entity-moved orchard_tree.apple: -> orchard_tree.first (high) {state}"
      - "breaking entity-moved orchard_tree.pear: -> orchard_tree.second (high) {state}"
      - "breaking entity-moved orchard_well.main: -> module.water.orchard_well.main (high) {state}"

  - name: a module's moves chain, enter children and leave with a call
    old:
      main.tf: |
        resource "orchard_tree" "a" { for_each = var.rows }
        resource "orchard_well" "main" {}
        module "shed" { source = "./shed" }
      shed/main.tf: resource "orchard_tool" "spade" {}
    new:
      main.tf: |
        resource "orchard_tree" "c" { for_each = var.rows }
        module "barn" {
          source = "./parts/barn"
          count  = 1
        }
      moved.tf.json:
        moved:
          - { from: orchard_tree.b, to: orchard_tree.c }
          - { from: orchard_tree.a, to: orchard_tree.b }
          - { from: module.shed, to: "module.barn[0]" }
          - { from: orchard_well.main, to: "module.barn[0].orchard_well.main" }
      parts/barn/main.tf: |
        resource "orchard_tool" "shovel" {}
        resource "orchard_well" "main" {}
        moved {
          from = orchard_tool.spade
          to   = orchard_tool.shovel
        }
    expect: []

  - name: a module's resources change their repetition
    old:
      main.tf: |
        variable "on" { default = true }
        variable "rows" { default = 1 }
        locals { one = var.on ? 1 : 0 }
        resource "orchard_tree" "gains_count" {}
        resource "orchard_tree" "had_one" { count = local.one }
        resource "orchard_tree" "had_many" { count = var.rows }
        resource "orchard_tree" "named" { count = local.one }
        resource "orchard_tree" "all_moved" { count = local.one }
        resource "orchard_tree" "some_moved" { count = var.rows }
        resource "orchard_tree" "renamed_key" { for_each = toset(["east"]) }
    new:
      main.tf: |
        variable "on" { default = true }
        variable "rows" { default = 1 }
        resource "orchard_tree" "gains_count" { count = var.on ? 1 : 0 }
        resource "orchard_tree" "had_one" {}
        resource "orchard_tree" "had_many" {}
        resource "orchard_tree" "named" { for_each = toset(["a"]) }
        resource "orchard_tree" "all_moved" { for_each = var.on ? toset(["a"]) : [] }
        resource "orchard_tree" "some_moved" { for_each = toset(["a", "b"]) }
        resource "orchard_tree" "renamed_key" { for_each = toset(["west"]) }
      moved.tf.json:
        moved:
          - { from: "orchard_tree.all_moved[0]", to: 'orchard_tree.all_moved["a"]' }
          - { from: "orchard_tree.some_moved[0]", to: 'orchard_tree.some_moved["a"]' }
          - { from: "orchard_tree.some_moved[1]", to: 'orchard_tree.some_moved["b"]' }
    expect:
      - "breaking entity-moved orchard_tree.had_many: -> orchard_tree.had_many (high) {state}"
      - "breaking entity-moved orchard_tree.named: -> orchard_tree.named (high) {state}"
      - "breaking entity-moved orchard_tree.renamed_key: -> orchard_tree.renamed_key (high) {state}"
      - "undecided entity-moved orchard_tree.some_moved: -> orchard_tree.some_moved (high) {state}"

  - name: a module's defaults switch a resource off, in a child too
    old:
      main.tf: |
        variable "rows" { default = [] }
        variable "fenced" { default = true }
        resource "orchard_tree" "row" { count = length(var.rows) > 0 ? 1 : 0 }
        resource "orchard_net" "row" { count = length(var.rows) > 0 ? 1 : 0 }
        module "edge" {
          source = "./edge"
          on     = var.fenced
        }
      edge/main.tf: &edge |
        variable "on" {}
        resource "orchard_fence" "main" { count = var.on ? 1 : 0 }
    new:
      main.tf: |
        variable "rows" { default = [] }
        variable "fenced" { default = false }
        variable "planted" { default = true }
        variable "netted" { default = false }
        resource "orchard_tree" "row" { count = length(var.rows) > 0 && var.planted ? 1 : 0 }
        resource "orchard_net" "row" { count = length(var.rows) > 0 && var.netted ? 1 : 0 }
        module "edge" {
          source = "./edge"
          on     = var.fenced
        }
      edge/main.tf: *edge
    expect:
      - "breaking entity-removed module.edge.orchard_fence.main: {state}"
      - "breaking entity-removed orchard_net.row: {state}"
      - warning default-changed :fenced {config}
      - info attribute-added :netted
      - info attribute-added :planted

  - name: a module forms the keys of its instances in another way
    old:
      main.tf: |
        variable "rows" { type = list(object({ name = string, side = string })) }
        resource "orchard_tree" "a" { for_each = { for row in var.rows : row.name => row } }
        resource "orchard_tree" "b" { for_each = { for row in var.rows : row.name => row } }
    new:
      main.tf: |
        variable "rows" { type = list(object({ name = string, side = string })) }
        resource "orchard_tree" "a" { for_each = { for row in var.rows : "${row.side}/${row.name}" => row } }
        resource "orchard_tree" "b" { for_each = toset(var.rows[*].name) }
    expect:
      - "breaking entity-moved orchard_tree.a: -> orchard_tree.a (high) {state}"

  - name: a module's removed blocks, and a move that is dropped
    old:
      main.tf: |
        resource "orchard_tree" "kept" {}
        resource "orchard_tree" "felled" {}
        resource "orchard_tree" "unsaid" {}
        resource "orchard_tree" "now" {}
        moved {
          from = orchard_tree.once
          to   = orchard_tree.now
        }
    new:
      main.tf: resource "orchard_tree" "now" {}
      removed.tf.json:
        removed:
          - { from: orchard_tree.kept, lifecycle: { destroy: false } }
          - { from: orchard_tree.felled, lifecycle: { destroy: true } }
          - { from: orchard_tree.unsaid }
    expect:
      - "breaking entity-removed orchard_tree.felled: {state}"
      - "warning entity-removed orchard_tree.once: {state}"
      - "warning entity-removed orchard_tree.unsaid: {state}"
      - "info entity-removed orchard_tree.kept:"

  - name: a module's remote children are known by their source alone
    old:
      main.tf: |
        module "label" { source = "git::https://me:hunter2@git.example/label.git?ref=v1" }
        module "keys" {
          source  = "orchard/keys/cloud"
          version = "2.1.0"
        }
    new:
      main.tf: |
        module "keys" {
          source  = "orchard/keys/cloud"
          version = "3.0.0"
        }
    expect:
      - "undecided entity-removed module.label: {state}"
      - "warning child-changed module.keys: {state}"
    says: ["these children was not given"]
    hides: [hunter2]

  - name: a module asks more of its callers
    old:
      main.tf: |
        terraform {
          required_version = ">= 1.0"
          required_providers {
            orchard = { source = "farm/orchard", version = "~> 3.0" }
            barn    = { source = "farm/barn", version = ">= 2.0" }
            well    = { source = "farm/well" }
          }
        }
    new:
      main.tf: |
        terraform {
          required_version = ">= 1.0"
          required_providers {
            orchard = { source = "registry.terraform.io/Farm/orchard", version = ">= 2.5, < 4.0.0", configuration_aliases = [orchard.east] }
            barn    = { source = "farm/barn", version = ">= 2.0, != 2.4.1" }
            well    = { source = "coop/well" }
          }
        }
        provider "barn" { region = "north" }
        module "child" { source = "./child" }
      child/main.tf: |
        terraform { required_version = ">= 1.5.7" }
        data "clock_time" "now" {}
    expect:
      - "breaking requirement-raised coop/well: {config}"
      - "breaking requirement-raised farm/barn: {config}"
      - breaking requirement-raised farm/barn:barn {config}
      - breaking requirement-raised farm/orchard:orchard.east {config}
      - "breaking requirement-raised : {config}"
      - "warning requirement-raised hashicorp/clock: {config}"
    says: ["needs Terraform or OpenTofu >= 1.5.7 instead of >= 1.0.0", "such as 2.4.1"]

  - name: a module's files are those that OpenTofu reads
    old:
      main.tf: |
        variable "fuel" { default = "${"wood"}" }
        variable "note" { default = "$${a}" }
    new:
      main.tf: variable "hidden" {}
      main.tofu: variable "fuel" {}
      more.tf.json: { variable: { note: { default: "${a}" } } }
      z_override.tf: variable "fuel" { default = "wood" }
      .draft.tf: variable "draft" {}
    expect: []
