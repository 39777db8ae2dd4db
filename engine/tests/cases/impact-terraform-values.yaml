envelope:
  provider_schemas:
    registry.example.com/acme/farm:
      resource_schemas:
        farm_barn: $CASE
cases:
  - name: the type of a variable decides, where it can
    old: &text { block: { attributes: { size: { type: string, optional: true } } } }
    new: &number { block: { attributes: { size: { type: number, optional: true } } } }
    documents:
      main.tf: |
        variable "number" { type = number }
        variable "flag" { type = bool }
        variable "text" { type = string }
        variable "barn" { type = object({ size = number }) }
        resource "farm_barn" "fits" { size = var.number }
        resource "farm_barn" "fails" { size = var.flag }
        resource "farm_barn" "open" { size = var.text }
        resource "farm_barn" "within" { size = var.barn.size }
        resource "farm_barn" "counted" { size = length(other_thing.x.all) }
        resource "farm_barn" "computed" { size = other_thing.x.size }
    expect:
      - breaking type-changed farm_barn:size {config} @sets main.tf:6 @sets main.tf:7 @sets main.tf:10
    says:
      - 'fails.size","usage":"sets","severity":"breaking'
      - 'open.size","usage":"sets","severity":"undecided'
      - 'computed.size","usage":"sets","severity":"undecided'

  - name: locals, conditionals and functions are evaluated
    old: *text
    new: *number
    documents:
      main.tf: |
        locals {
          sizes = merge({ small = "1" }, { large = upper("hunter2") })
          stage = "small"
        }
        resource "farm_barn" "fits" { size = local.sizes[local.stage] }
        resource "farm_barn" "fails" { size = local.stage == "small" ? local.sizes.large : "1" }
        resource "farm_barn" "both_fit" { size = other_thing.x.flag ? "1" : "2" }
        resource "farm_barn" "both_fail" { size = other_thing.x.flag ? "a" : "b" }
        resource "farm_barn" "one_fails" { size = other_thing.x.flag ? "1" : "b" }
      more.tf.json: { resource: { farm_barn: { fits_too: { size: "${local.sizes.small}0" } } } }
    options: { show_values: true }
    expect:
      - breaking type-changed farm_barn:size {config} @sets main.tf:6 @sets main.tf:8 @sets main.tf:9
    says:
      - 'barn.fails.size","usage":"sets","severity":"breaking'
      - 'both_fail.size","usage":"sets","severity":"breaking'
      - 'one_fails.size","usage":"sets","severity":"undecided'
    hides: [HUNTER2, farm_barn.fits, both_fit]

  - name: a default that fails is a break
    old: *text
    new: *number
    documents:
      main.tf: |
        variable "size" { default = "large" }
        resource "farm_barn" "x" { size = var.size }
    expect:
      - breaking type-changed farm_barn:size {config} @sets main.tf:2
    says: [with the defaults of the variables]

  - name: a default that passes is a warning, if the code runs without values being given
    old: *text
    new: *number
    documents:
      main.tf: &passing |
        variable "size" { default = "1" }
        resource "farm_barn" "x" { size = var.size }
    expect:
      - warning type-changed farm_barn:size {config} @sets main.tf:2
    says: ["the defaults of the variables pass, but other values may not"]

  - name: a default that passes is undecided, if values must come from elsewhere
    old: *text
    new: *number
    documents:
      needs/main.tf: *passing
      needs/more.tf: variable "name" {}
      modules/shelved/main.tf: *passing
      published/main.tf: *passing
      published/examples/basic/main.tf: module "barn" { source = "../.." }
    expect:
      - undecided type-changed farm_barn:size {config} @sets modules/shelved/main.tf:2 @sets needs/main.tf:2 @sets published/main.tf:2

  - name: files of variables override defaults in Terraform's order
    old: *text
    new: *number
    documents:
      fits/main.tf: &failing |
        variable "size" { default = "large" }
        resource "farm_barn" "x" { size = var.size }
      fits/terraform.tfvars: size = "huge"
      fits/a.auto.tfvars.json: { size: "2" }
      fails/main.tf: *passing
      fails/a.auto.tfvars: size = "2"
      fails/b.auto.tfvars: size = "hunter2"
    expect:
      - breaking type-changed farm_barn:size {config} @sets fails/main.tf:2
    says: [with the inputs of fails/b.auto.tfvars]
    hides: [hunter2]

  - name: each named file of variables is a run of its own
    old: *text
    new: *number
    documents:
      main.tf: *failing
      stages/dev.tfvars: size = "1"
      stages/prod.tfvars: size = "huge"
      backend.tfvars: bucket = "states"
    options: { in_folder: true }
    expect:
      - breaking type-changed farm_barn:size {config} @sets main.tf:2
    says: ['with the inputs of stages/prod.tfvars"', "skipped: 1"]

  - name: a file of variables that cannot be read leaves them unknown
    old: *text
    new: *number
    documents:
      main.tf: *passing
      terraform.tfvars: size = <size>
    options: { in_folder: true }
    expect:
      - undecided type-changed farm_barn:size {config} @sets main.tf:2

  - name: each call of a local module brings its own arguments
    old: *text
    new: *number
    documents:
      main.tf: |
        module "fits" {
          source = "./barn"
          size   = "1"
        }
        module "fails" {
          source   = "./barn"
          for_each = toset(["2", "large"])
          size     = each.key
        }
        module "unmade" {
          source = "./barn"
          count  = 0
          size   = "large"
        }
        resource "farm_barn" "from_output" { size = module.fits.size }
      barn/main.tf: |
        variable "size" { type = string }
        resource "farm_barn" "x" { size = var.size }
        output "size" { value = var.size }
    expect:
      - breaking type-changed farm_barn:size {config} @sets barn/main.tf:2
    says: [module.fails.farm_barn.x.size]
    hides: [module.fits, module.unmade]

  - name: a block that may not be made is undecided, unless validation fails too
    old: *text
    new: *number
    documents:
      main.tf: |
        variable "flag" { type = bool }
        resource "farm_barn" "perhaps" {
          count = length(other_thing.x.all)
          size  = var.size
        }
        resource "farm_barn" "validated" {
          count = 0
          size  = var.flag
        }
      terraform.tfvars: size = "large"
      size.tf: variable "size" {}
    expect:
      - breaking type-changed farm_barn:size {config} @sets main.tf:4 @sets main.tf:8
    says:
      - 'perhaps.size","usage":"sets","severity":"undecided'
      - 'validated.size","usage":"sets","severity":"breaking'

  - name: an override file replaces a local of any block
    old: *text
    new: *number
    documents:
      main.tf: |
        locals { other = 1 }
        locals { size = "large" }
        resource "farm_barn" "x" { size = local.size }
      override.tf: locals { size = "1" }
    expect: []

  - name: circles among locals and calls leave a value unknown
    old: *text
    new: *number
    documents:
      main.tf: |
        locals {
          a = local.b
          b = local.a
        }
        resource "farm_barn" "x" { size = local.a }
      circle/main.tf: |
        variable "size" { default = "1" }
        module "again" { source = "../circle" }
        resource "farm_barn" "x" { size = var.size }
    expect:
      - undecided type-changed farm_barn:size {config} @sets circle/main.tf:3 @sets main.tf:5

  - name: a value past a limit is unknown, and the report names the limit
    old: *text
    new: *number
    documents:
      main.tf: |
        locals {
          a = range(1000)
          b = [for a in local.a : local.a]
        }
        resource "farm_barn" "x" { size = local.b[0][0] }
    expect:
      - undecided type-changed farm_barn:size {config} @sets main.tf:5
    says: ["not evaluated, because of the limit of 250000 parts in one value"]

  - name: null does not meet a new requirement
    old: *text
    new: { block: { attributes: { size: { type: string, required: true } } } }
    documents:
      main.tf: |
        locals { sizes = { none = null, some = "1" } }
        resource "farm_barn" "none" { size = local.sizes.none }
        resource "farm_barn" "some" { size = local.sizes.some }
    expect:
      - breaking became-required farm_barn:size {config} @sets main.tf:2

  - name: the keys of an object that an expression gives are checked, and not shown
    old: { block: { attributes: { roofs: { type: [map, [object, { pitch: string }]], optional: true } } } }
    new: { block: { attributes: { roofs: { type: [map, [object, { pitch: number }]], optional: true } } } }
    documents:
      main.tf: |
        variable "roofs" { type = map(object({ pitch = number })) }
        locals { roofs = { hunter2 = { pitch = "steep" } } }
        resource "farm_barn" "typed" { roofs = var.roofs }
        resource "farm_barn" "fails" { roofs = local.roofs }
    expect:
      - breaking type-changed farm_barn:roofs.*.pitch {config} @sets main.tf:4
    hides: [hunter2, steep, typed]

  - name: dynamic blocks are counted
    old: { block: { block_types: { door: { nesting_mode: list, block: &door { attributes: { width: { type: string, optional: true } } } } } } }
    new: { block: { block_types: { door: { nesting_mode: list, max_items: 1, block: *door } } } }
    documents:
      main.tf: |
        resource "farm_barn" "at_most_one" {
          dynamic "door" {
            for_each = other_thing.x.flag ? [1] : []
            content {}
          }
        }
        resource "farm_barn" "two" {
          door {}
          dynamic "door" {
            for_each = range(1)
            content {}
          }
        }
        resource "farm_barn" "open" {
          dynamic "door" {
            for_each = other_thing.x.all
            content {}
          }
        }
    expect:
      - breaking constraint-tightened farm_barn:door {config} @sets main.tf:8 @sets main.tf:15
    says:
      - 'two.door","usage":"sets","severity":"breaking'
      - 'open.door","usage":"sets","severity":"undecided'
    hides: [at_most_one]

  - name: the content of a dynamic block is evaluated for each item
    old: { block: { block_types: { door: { nesting_mode: list, block: *door } } } }
    new: { block: { block_types: { door: { nesting_mode: list, block: { attributes: { width: { type: number, optional: true } } } } } } }
    documents:
      main.tf: |
        resource "farm_barn" "fits" {
          dynamic "door" {
            for_each = { front = "1", back = "2" }
            content { width = door.value }
          }
        }
        resource "farm_barn" "fails" {
          dynamic "door" {
            for_each = ["1", "wide"]
            iterator = each_door
            content { width = each_door.value }
          }
        }
    expect:
      - breaking type-changed farm_barn:door[*].width {config} @sets main.tf:11
    says: ["farm_barn.fails.door[0].width"]
    hides: [farm_barn.fits]

  - name: an immutable value is compared once it is evaluated
    old: &named { block: { attributes: { name: { type: string, optional: true } } } }
    new: *named
    annotations: [&fixed { resources: { farm_barn: { immutable: [name] } } }, *fixed]
    documents:
      main.tf: |
        locals { name = "hunter2" }
        resource "farm_barn" "changed" { name = local.name }
        resource "farm_barn" "reworded" { name = upper("a") }
        resource "farm_barn" "computed" { name = other_thing.x.name }
    edited:
      main.tf: |
        locals { name = "hunter3" }
        resource "farm_barn" "changed" { name = local.name }
        resource "farm_barn" "reworded" { name = "A" }
        resource "farm_barn" "computed" { name = other_thing.x.name }
    options: { show_values: true }
    expect:
      - breaking immutable-value-changed farm_barn:name {config replacement} @sets main.tf:2
    hides: [hunter, reworded, computed]

  - name: a default is not held against a state, which may stem from other values
    old: *named
    new: *named
    annotations: [*fixed, *fixed]
    documents:
      s.tfstate:
        version: 4
        lineage: l
        serial: 1
        resources:
          - { mode: managed, type: farm_barn, name: by_default, instances: [&saved { schema_version: 0, attributes: { name: a } }] }
          - { mode: managed, type: farm_barn, name: by_local, instances: [*saved] }
    edited:
      main.tf: |
        variable "name" { default = "b" }
        locals { name = "b" }
        resource "farm_barn" "by_default" { name = var.name }
        resource "farm_barn" "by_local" { name = local.name }
    expect:
      - breaking immutable-value-changed farm_barn:name {config replacement} @sets main.tf:4
    says: [were not compared (1)]

  - name: an installed module is checked as its call reaches it, and names that call
    old: *text
    new: *number
    documents:
      main.tf: |
        module "yard" { source = "./yard" }
        module "fits" {
          source = "acme/barn/farm"
          size   = "1"
        }
      yard/main.tf: |
        module "barn" {
          source  = "acme/barn/farm"
          version = "~> 1.0"
        }
      .terraform/modules/modules.json:
        Modules:
          - { Key: fits, Source: acme/barn/farm, Version: 1.2.0, Dir: .terraform/modules/fits }
          - { Key: yard.barn, Source: acme/barn/farm, Version: 1.2.0, Dir: .terraform/modules/yard.barn }
          - { Key: yard.barn.loft, Source: acme/loft/farm, Version: 1.0.0, Dir: .terraform/modules/yard.barn.loft }
      .terraform/modules/fits/main.tf: *failing
      .terraform/modules/yard.barn/main.tf: module "loft" { source = "acme/loft/farm" }
      .terraform/modules/yard.barn.loft/main.tf: *failing
    options: { in_folder: true }
    expect:
      - breaking type-changed farm_barn:size {config} @sets .terraform/modules/yard.barn.loft/main.tf:2
    says: [module.yard.module.barn.module.loft.farm_barn.x.size, "upgrade `module.yard.module.barn` at yard/main.tf:2"]
    hides: [was not given]

  - name: installed code that no call reaches is skipped, and so is a copy of another version
    old: *text
    new: *number
    documents:
      main.tf: |
        module "barn" { source = "git::https://example.com/barn.git//modules/barn?ref=v1" }
        module "bumped" {
          source  = "acme/barn/farm"
          version = "2.0.0"
        }
      .terraform/modules/modules.json:
        Modules:
          - { Key: barn, Source: "git::https://example.com/barn.git//modules/barn?ref=v1", Dir: .terraform/modules/barn/modules/barn }
          - { Key: bumped, Source: acme/barn/farm, Version: 1.0.0, Dir: .terraform/modules/bumped }
          - { Key: deleted, Source: acme/barn/farm, Version: 1.0.0, Dir: .terraform/modules/deleted }
      .terraform/modules/barn/modules/barn/main.tf: *passing
      .terraform/modules/barn/examples/main.tf: *failing
      .terraform/modules/barn/skeleton/main.tf: "{{ not code }}"
      .terraform/modules/bumped/main.tf: *failing
      .terraform/modules/deleted/main.tf: *failing
    options: { in_folder: true }
    expect: []
    says: ["not given: module.bumped.", "skipped: 4"]

  - name: a Terragrunt unit runs its source with its inputs, and those that it includes
    old: *text
    new: *number
    documents:
      modules/barn/main.tf: *failing
      live/root.hcl: |
        locals { stage = read_terragrunt_config(find_in_parent_folders("stage.hcl")) }
        inputs = { size = local.stage.locals.size }
      live/dev/stage.hcl: locals { size = "1" }
      live/dev/barn/terragrunt.hcl: &unit |
        include "root" { path = find_in_parent_folders("root.hcl") }
        terraform { source = "${get_repo_root()}/modules//barn" }
      live/prod/stage.hcl: locals { size = "huge" }
      live/prod/barn/terragrunt.hcl: *unit
      live/prod/shed/terragrunt.hcl: |
        include "root" { path = find_in_parent_folders("root.hcl") }
        terraform { source = "../../../modules/barn" }
        inputs = { size = "2" }
      live/prod/remote/terragrunt.hcl: terraform { source = "git::https://user:hunter2@example.com/barn.git" }
      image.pkr.hcl: source "null" "x" {}
    options: { in_folder: true }
    expect:
      - breaking type-changed farm_barn:size {config} @sets modules/barn/main.tf:2
    says: ['with the inputs of live/prod/barn/terragrunt.hcl"', "not given: live/prod/remote/terragrunt.hcl.", "skipped: 1"]
    hides: [hunter2]

  - name: what a Terragrunt unit takes from another, or from a file that was not given, is unknown
    old: *text
    new: *number
    documents:
      beside/main.tf: *passing
      beside/terragrunt.hcl: inputs = { size = dependency.yard.outputs.size }
      included/main.tf: *passing
      included/terragrunt.hcl: include { path = find_in_parent_folders() }
    expect:
      - undecided type-changed farm_barn:size {config} @sets beside/main.tf:2 @sets included/main.tf:2

  - name: a published module is not decided by its own wrapper
    old: *text
    new: *number
    documents:
      main.tf: *passing
      examples/basic/main.tf: module "barn" { source = "../.." }
      wrapper/main.tf: module "barn" { source = "../" }
    expect:
      - undecided type-changed farm_barn:size {config} @sets main.tf:2
