envelope: $CASE
cases:
  - name: the arguments of a call are evaluated for a module's validations and types
    old: &old
      main.tf: |
        variable "name" { type = string }
        variable "fuel" { default = "wood" }
        variable "door" {
          type    = object({ bolt = optional(bool), width = number })
          default = null
        }
        output "fuel" { value = var.fuel }
        output "name" { value = var.name }
    new: &new
      main.tf: |
        variable "name" {
          type = string
          validation { condition = length(var.name) < 6 }
        }
        variable "door" {
          type    = object({ width = number })
          default = null
        }
        output "name" { value = var.name }
    documents:
      main.tf: |
        variable "stage" { type = string }
        locals {
          plain  = { width = 1 }
          bolted = merge(local.plain, { bolt = true })
        }
        module "fits" {
          source = "farm/kiln/cloud"
          name   = "k-${var.stage}"
          door   = local.plain
        }
        module "fails" {
          source = "farm/kiln/cloud"
          name   = "hunter-${var.stage}"
          door   = local.bolted
        }
      terraform.tfvars: stage = "dev"
    expect:
      - breaking attribute-removed :door.bolt {config} @sets main.tf:14
      - breaking constraint-tightened :name {config} @sets main.tf:13
    hides: [hunter, module.fits]

  - name: evaluated arguments tell whether a call has made an object that goes
    old:
      main.tf: |
        variable "racks" { default = {} }
        resource "orchard_rack" "main" { for_each = var.racks }
    new:
      main.tf: variable "racks" { default = {} }
    documents:
      main.tf: |
        locals { racks = { none = {}, some = { top = other_thing.x.id } } }
        module "none" {
          source = "farm/kiln/cloud"
          racks  = local.racks.none
        }
        module "some" {
          source = "farm/kiln/cloud"
          racks  = local.racks.some
        }
    expect:
      - "breaking entity-removed orchard_rack.main: {state} @declares main.tf:6"
    hides: [module.none]

  - name: a Terragrunt unit is a call, whose other inputs do no harm
    old: *old
    new: *new
    documents:
      root.hcl: |
        locals { kiln = "git::https://user:hunter2@example.com/kiln.git" }
        inputs = { region = "north", stage = "dev" }
      fits/terragrunt.hcl: |
        include "root" {
          path   = find_in_parent_folders("root.hcl")
          expose = true
        }
        terraform { source = "${include.root.locals.kiln}?ref=v1" }
        inputs = { name = basename(get_terragrunt_dir()) }
      fails/terragrunt.hcl: |
        include "root" { path = find_in_parent_folders("root.hcl") }
        terraform { source = "git::https://example.com/kiln.git?ref=v0.9" }
        inputs = {
          name = "too long"
          fuel = "peat"
        }
      shop/terragrunt.hcl: |
        terraform { source = "tfr:///farm/shop/cloud?version=1.0.0" }
        dependency "kiln" { config_path = "../fits" }
        inputs = {
          sign  = dependency.kiln.outputs.name
          stock = dependency.kiln.outputs.fuel
        }
    expect:
      - breaking attribute-removed :fuel {config} @sets fails/terragrunt.hcl:5
      - breaking attribute-removed :fuel {references} @reads shop/terragrunt.hcl:5
      - breaking constraint-tightened :name {config} @sets fails/terragrunt.hcl:4
    says: ["the call stays valid, and this value is dropped", "shop (", fails.name, fits.fuel]
    hides: [hunter2, region, too long]

  - name: a new variable may be among the inputs that cannot be seen
    old: { main.tf: 'variable "name" {}' }
    new: { main.tf: "variable \"name\" {}\nvariable \"heat\" {}" }
    documents:
      seen/terragrunt.hcl: terraform { source = "../../kiln" }
      unseen/terragrunt.hcl: |
        terraform { source = "../../kiln" }
        inputs = yamldecode(file("inputs.yaml"))
    expect:
      - breaking required-added :heat {config} @omits seen/terragrunt.hcl:1 @omits unseen/terragrunt.hcl:1
    says: [not all inputs of this unit are known here]
