envelope: $CASE
cases:
  - name: a module's caller is held against its variables
    old: &old
      main.tf: |
        variable "name" { type = string }
        variable "fuel" { default = "wood" }
        variable "heat" { default = 900 }
        variable "lid" { default = "flat" }
        variable "racks" { default = {} }
        variable "door" {
          type    = object({ bolt = optional(bool), width = number })
          default = null
        }
        output "fuel" { value = var.fuel }
        output "key" { value = "k" }
        resource "orchard_shelf" "main" { count = var.heat > 0 ? 1 : 0 }
        resource "orchard_rack" "main" { for_each = var.racks }
    new: &new
      main.tf: |
        variable "name" {
          type = string
          validation { condition = length(var.name) < 6 }
        }
        variable "heat" { default = 1200 }
        variable "lid" {
          default  = "flat"
          nullable = false
        }
        variable "racks" {
          type    = map(object({ depth = number }))
          default = {}
        }
        variable "door" {
          type    = object({ width = number })
          default = null
        }
        output "key" {
          value     = "k"
          sensitive = true
        }
        resource "orchard_shelf" "board" { count = var.heat > 0 ? 1 : 0 }
        resource "orchard_rack" "main" { for_each = var.racks }
    documents:
      main.tf: |
        module "kiln" {
          source = "farm/kiln/cloud"
          count  = 2
          name   = "hunter2"
          fuel   = "peat"
          lid    = null
          racks  = { top = { depth = "3", oiled = true } }
          door   = { bolt = true, width = null, knob = 1 }
        }
        locals { kilns = module.kiln }
        output "fuel" { value = local.kilns[0].fuel }
        output "tried" { value = try(module.kiln[0].fuel, null) }
        output "key" { value = module.kiln[1].key }
    expect:
      - "breaking entity-moved orchard_shelf.main: -> orchard_shelf.board (medium) {state} @declares main.tf:1"
      - breaking attribute-removed :door.bolt {config} @sets main.tf:8
      - breaking attribute-removed :fuel {config} @sets main.tf:5
      - breaking attribute-removed :fuel {references} @reads main.tf:11 @reads main.tf:12
      - breaking became-sensitive :key {references} @reads main.tf:13
      - breaking constraint-tightened :name {config} @sets main.tf:4
      - breaking attribute-removed :racks.*.oiled {config} @sets main.tf:7
      - warning key-unread :door.knob {config} @sets main.tf:8
      - warning default-changed :heat {config} @omits main.tf:1
      - warning null-changed :lid {config} @sets main.tf:6
    hides: [hunter2]

  - name: a module's caller that makes nothing loses nothing
    old: *old
    new: *new
    documents:
      main.tf: &quiet |
        module "kiln" {
          source = "farm/kiln/cloud"
          name   = "small"
          heat   = 0
        }
    expect: []

  - name: a module's caller whose values are not known is undecided
    old: *old
    new: *new
    documents:
      main.tf: |
        module "kiln" {
          source = "farm/kiln/cloud"
          name   = data.orchard_site.here.name
          heat   = data.orchard_site.here.heat
        }
    expect:
      - "undecided entity-moved orchard_shelf.main: -> orchard_shelf.board (medium) {state} @declares main.tf:1"
      - undecided constraint-tightened :name {config} @sets main.tf:3

  - name: a module's addresses in state are followed through the caller's own moves
    old: *old
    new: *new
    documents:
      live/main.tf: |
        module "kiln" {
          source   = "farm/kiln/cloud"
          for_each = toset(["a", "b"])
          name     = "small"
          heat     = 1
        }
        moved {
          from = module.kiln["a"].orchard_shelf.main
          to   = module.kiln["a"].orchard_shelf.board
        }
      live/terraform.tfstate: &state
        version: 4
        terraform_version: 1.4.2
        resources:
          - { module: 'module.kiln["a"]', mode: managed, type: orchard_shelf, name: main, instances: [{ index_key: 0, attributes: {} }] }
          - { module: 'module.kiln["b"]', mode: managed, type: orchard_shelf, name: main, instances: [{ index_key: 0, attributes: {} }] }
          - { module: module.other, mode: managed, type: orchard_pond, name: main, instances: [{ attributes: {} }] }
    expect:
      - "breaking entity-moved orchard_shelf.main: -> orchard_shelf.board (medium) {state} @stores live/terraform.tfstate:1"
    says: ['module.kiln["b"].orchard_shelf.main[0]']
    hides: ['module.kiln[\"a\"]']

  - name: a module is known in a state alone by its resources
    old: *old
    new: *new
    documents: { terraform.tfstate: *state }
    expect:
      - "breaking entity-moved orchard_shelf.main: -> orchard_shelf.board (medium) {state} @stores terraform.tfstate:1 @stores terraform.tfstate:1"
    says: [module.other]

  - name: a module's calls are recognised among others by their arguments
    old: *old
    new: *new
    documents: &several
      a/main.tf: |
        module "kiln" {
          source = "git::https://git.example/kiln.git?ref=v1"
          name   = "small"
          heat   = 0
          fuel   = "peat"
        }
        module "pond" {
          source = "farm/pond/cloud"
          name   = "small"
          depth  = 3
        }
      b/main.tf: |
        module "kiln" {
          source = "git::https://git.example/kiln.git?ref=v2"
          name   = "small"
          heat   = 0
          fuel   = "gas"
        }
    expect:
      - breaking attribute-removed :fuel {config} @sets a/main.tf:5 @sets b/main.tf:5
    says: [module.pond]

  - name: a module's call is chosen by its folder and name
    old: *old
    new: *new
    documents: *several
    options: { calls: ["./b:module.kiln"] }
    expect:
      - breaking attribute-removed :fuel {config} @sets b/main.tf:5

  - name: a module that fits two sources has no call checked
    old: *old
    new: *new
    documents:
      main.tf: *quiet
      pond.tf: |
        module "pond" {
          source = "farm/pond/cloud"
          name   = "small"
        }
    expect:
      - "undecided nothing-checked : @declares main.tf:1"
    says: ["`--call`"]

  - name: a module's requirements meet the caller's constraints, locks and state
    old:
      main.tf: |
        terraform {
          required_providers {
            a = ">= 1.0"
            b = ">= 1.0"
            c = ">= 1.0"
            d = ">= 1.0"
          }
        }
    new:
      main.tf: |
        terraform {
          required_version = ">= 1.5"
          required_providers {
            a = ">= 2.0"
            b = ">= 2.0"
            c = { version = ">= 2.0", configuration_aliases = [c.east, c.west] }
            d = ">= 2.0"
          }
        }
    documents:
      main.tf: |
        terraform {
          required_providers { a = "~> 1.4" }
        }
        module "kiln" {
          source    = "farm/kiln/cloud"
          providers = { c.east = c }
        }
      .terraform.lock.hcl: |
        provider "registry.opentofu.org/hashicorp/b" { version = "1.9.0" }
        provider "registry.opentofu.org/hashicorp/c" { version = "2.1.0" }
      terraform.tfstate: { version: 4, terraform_version: 1.4.2, resources: [] }
    expect:
      - "breaking requirement-raised hashicorp/a: {config} @declares main.tf:2"
      - "breaking requirement-raised hashicorp/b: {config} @declares .terraform.lock.hcl:1"
      - breaking requirement-raised hashicorp/c:c.west {config} @declares main.tf:4
      - "breaking requirement-raised : {config} @declares terraform.tfstate:1"
      - "warning requirement-raised hashicorp/d: {config} @declares main.tf:4"

  - name: a module's child is not taken for the module, though it takes the same arguments
    old:
      main.tf: |
        variable "name" {}
        variable "fuel" { default = "wood" }
        module "label" { source = "farm/label/null" }
    new:
      main.tf: |
        variable "name" {}
        module "label" { source = "farm/label/null" }
    documents:
      main.tf: |
        module "kiln" {
          source = "farm/kiln/cloud"
          name   = "small"
          fuel   = "peat"
        }
        module "label" {
          source = "farm/label/null"
          name   = "small"
        }
    expect:
      - breaking attribute-removed :fuel {config} @sets main.tf:4
