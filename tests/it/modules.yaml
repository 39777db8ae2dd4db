# The cases of modules.rs. `tofu` is what OpenTofu does to the caller, and `rule` is how that is reported.
variables:
  - name: a variable goes
    old: variable "fuel" { default = "wood" }
    new: variable "unrelated" { default = 1 }
    arguments: fuel = null
    tofu: invalid
    rule: attribute-removed
  - name: a variable goes that the caller does not set
    old: variable "fuel" { default = "wood" }
    new: variable "unrelated" { default = 1 }
    tofu: harmless
    diff: breaking
  - name: a variable is new and required
    old: variable "fuel" { default = "wood" }
    new: |
      variable "fuel" { default = "wood" }
      variable "heat" {}
    tofu: invalid
    rule: required-added
  - name: a default goes
    old: variable "fuel" { default = "wood" }
    new: variable "fuel" {}
    tofu: invalid
    rule: became-required
  - name: null is a value for a required variable
    old: variable "fuel" { default = "wood" }
    new: variable "fuel" {}
    arguments: fuel = null
    tofu: harmless
    diff: breaking
  - name: a string becomes a number
    old: &text variable "heat" { type = string }
    new: &number variable "heat" { type = number }
    arguments: heat = "high"
    tofu: invalid
    rule: type-changed
  - name: a string that spells a number converts
    old: *text
    new: *number
    arguments: heat = "1e3"
    tofu: harmless
    diff: breaking
  - name: a number becomes a string
    old: *number
    new: *text
    arguments: heat = 900
    tofu: harmless
  - name: the values of a map must now share a type
    old: variable "notes" { type = any }
    new: variable "notes" { type = map(any) }
    arguments: notes = { a = 1, b = [1] }
    tofu: invalid
    rule: type-changed
  - name: an attribute is no longer optional
    old: variable "shelves" { type = list(object({ depth = optional(number) })) }
    new: variable "shelves" { type = list(object({ depth = number })) }
    arguments: shelves = [{ depth = null }, {}]
    tofu: invalid
    rule: became-required
  - name: a key is dropped in silence
    old: |
      variable "door" { type = object({ bolt = optional(bool, false) }) }
      output "shut" { value = var.door.bolt }
    new: |
      variable "door" { type = object({ latch = optional(bool, false) }) }
      output "shut" { value = var.door.latch }
    arguments: door = { bolt = true }
    caller: output "shut" { value = module.m.shut }
    tofu: output-changes
    rule: attribute-removed
  - name: null is refused
    old: variable "fuel" {}
    new: variable "fuel" { nullable = false }
    arguments: fuel = null
    tofu: invalid
    rule: constraint-tightened
  - name: null comes to mean the default
    old: |
      variable "fuel" { default = "wood" }
      output "fuel" { value = "${coalesce(var.fuel, "none")}" }
    new: |
      variable "fuel" {
        default  = "wood"
        nullable = false
      }
      output "fuel" { value = "${coalesce(var.fuel, "none")}" }
    arguments: fuel = null
    caller: output "fuel" { value = module.m.fuel }
    tofu: output-changes
    rule: null-changed
    is_warning: true
  - name: a default changes
    old: |
      variable "heat" { default = 900 }
      output "heat" { value = var.heat }
    new: |
      variable "heat" { default = 1200 }
      output "heat" { value = var.heat }
    caller: output "heat" { value = module.m.heat }
    tofu: output-changes
    rule: default-changed
    is_warning: true
  - name: a listed value goes
    old: |
      variable "fuel" {
        validation {
          condition     = contains(["wood", "peat"], var.fuel)
          error_message = "No."
        }
      }
    new: |
      variable "fuel" {
        validation {
          condition     = contains(["wood", "gas"], var.fuel)
          error_message = "No."
        }
      }
    arguments: fuel = "peat"
    tofu: invalid
    rule: enum-narrowed
  - name: a validation is new
    old: variable "shelves" { type = map(object({ depth = optional(number, 9) })) }
    new: &shallow |
      variable "shelves" {
        type = map(object({ depth = optional(number, 9) }))
        validation {
          condition     = alltrue([for shelf in var.shelves : shelf.depth <= 5])
          error_message = "No."
        }
      }
    arguments: shelves = { top = {} }
    tofu: invalid
    rule: constraint-tightened
  - name: a new validation sees the converted value
    old: variable "shelves" { type = map(object({ depth = optional(number, 9) })) }
    new: *shallow
    arguments: shelves = { top = { depth = "3" } }
    tofu: harmless
    diff: breaking
  - name: a new validation reads another variable
    old: |
      variable "low" { default = 500 }
      variable "high" { type = number }
    new: |
      variable "low" { default = 500 }
      variable "high" {
        type = number
        validation {
          condition     = var.high > var.low
          error_message = "No."
        }
      }
    arguments: high = 100
    tofu: plan-fails
    rule: constraint-tightened

outputs:
  - name: an output goes
    old: &ash output "ash" { value = "grey" }
    new: &smoke output "smoke" { value = 1 }
    arguments: count = 1
    caller: output "ash" { value = module.m[*].ash }
    tofu: invalid
    rule: attribute-removed
  - name: an output goes that is only tried
    old: *ash
    new: *smoke
    caller: output "ash" { value = try(module.m.ash, "none") }
    tofu: output-changes
    rule: attribute-removed
    is_warning: true
    diff: breaking
  - name: an output turns sensitive
    old: *ash
    new: &secret |
      output "ash" {
        value     = "grey"
        sensitive = true
      }
    caller: |
      locals { ash = module.m.ash }
      output "ash" { value = local.ash }
    tofu: plan-fails
    rule: became-sensitive
  - name: an output that gives keys turns sensitive
    old: output "sides" { value = toset(["left"]) }
    new: |
      output "sides" {
        value     = toset(["left"])
        sensitive = true
      }
    caller: resource "terraform_data" "wall" { for_each = module.m.sides }
    tofu: plan-fails
    rule: became-sensitive
  - name: a variable turns sensitive, and with it an output
    old: |
      variable "glaze" { default = "red" }
      locals { recipe = "${var.glaze} ash" }
      output "recipe" { value = local.recipe }
    new: |
      variable "glaze" {
        default   = "red"
        sensitive = true
      }
      locals { recipe = "${var.glaze} ash" }
      output "recipe" { value = local.recipe }
    caller: output "recipe" { value = module.m.recipe }
    tofu: plan-fails
    rule: became-sensitive
  - name: a list that an output passes on becomes a set
    old: |
      variable "sides" { type = list(string) }
      output "sides" { value = var.sides }
    new: |
      variable "sides" { type = set(string) }
      output "sides" { value = var.sides }
    arguments: sides = ["left"]
    caller: output "first" { value = module.m.sides[0] }
    tofu: plan-fails
    rule: type-changed
  - name: an output loses a key
    old: output "kiln" { value = { heat = 900, fuel = "wood" } }
    new: output "kiln" { value = { heat = 900 } }
    caller: output "fuel" { value = module.m.kiln.fuel }
    tofu: plan-fails
    rule: attribute-removed

addresses:
  - name: a resource is renamed
    old: &pet resource "random_pet" "cat" {}
    new: resource "random_pet" "dog" {}
    tofu: { destroys: [module.m.random_pet.cat] }
    rule: entity-moved
  - name: moves chain, in every instance of the call
    old: *pet
    new: |
      resource "random_pet" "dog" {}
      moved {
        from = random_pet.fox
        to   = random_pet.dog
      }
      moved {
        from = random_pet.cat
        to   = random_pet.fox
      }
    arguments: for_each = toset(["a", "b"])
    tofu: harmless
  - name: the caller writes the move
    old: &wall resource "terraform_data" "wall" {}
    new: resource "terraform_data" "side" {}
    added: |
      moved {
        from = module.m.terraform_data.wall
        to   = module.m.terraform_data.side
      }
    tofu: harmless
    diff: breaking
  - name: a resource goes
    old: *wall
    new: &empty variable "fuel" { default = 1 }
    arguments: count = 2
    tofu: { destroys: ["module.m[0].terraform_data.wall", "module.m[1].terraform_data.wall"] }
    rule: entity-removed
  - name: a resource goes that the caller had switched off
    old: |
      variable "fuel" { default = 1 }
      resource "terraform_data" "wall" { count = var.fuel > 0 ? 1 : 0 }
    new: *empty
    arguments: fuel = 0
    tofu: harmless
    diff: breaking
  - name: a resource is forgotten
    old: *wall
    new: |
      removed {
        from = terraform_data.wall
        lifecycle { destroy = false }
      }
    tofu: harmless
  - name: a removed block destroys
    old: *wall
    new: |
      removed {
        from = terraform_data.wall
        lifecycle { destroy = true }
      }
    tofu: { destroys: [module.m.terraform_data.wall] }
    rule: entity-removed
  - name: a move leads nowhere
    old: *wall
    new: |
      moved {
        from = terraform_data.wall
        to   = terraform_data.side
      }
    tofu: { destroys: [module.m.terraform_data.wall] }
    rule: entity-removed
  - name: a resource sinks into a child
    old: *wall
    new:
      main.tf: &child module "body" { source = "./body" }
      body/main.tf: *wall
    tofu: { destroys: [module.m.terraform_data.wall] }
    rule: entity-moved
  - name: a call and its resource both gain count
    old: &nested { main.tf: *child, body/main.tf: *wall }
    new:
      main.tf: |
        module "body" {
          source = "./body"
          count  = 1
        }
      body/main.tf: &one resource "terraform_data" "wall" { count = 1 }
    tofu: harmless
  - name: a call is moved, and its resource gains count
    old: *nested
    new:
      main.tf: |
        module "hull" { source = "./body" }
        moved {
          from = module.body
          to   = module.hull
        }
      body/main.tf: *one
    tofu: { destroys: [module.m.module.body.terraform_data.wall] }
    rule: entity-moved
  - name: count goes, and only the first instance stays
    old: &counted |
      variable "walls" { default = 1 }
      resource "terraform_data" "wall" { count = var.walls }
    new: &single |
      variable "walls" { default = 1 }
      resource "terraform_data" "wall" {}
    arguments: walls = 2
    tofu: { destroys: ["module.m.terraform_data.wall[1]"] }
    rule: entity-moved
  - name: count goes where there was one instance
    old: *counted
    new: *single
    tofu: harmless
    diff: breaking
  - name: count becomes enabled
    old: *one
    new: |
      resource "terraform_data" "wall" {
        lifecycle { enabled = true }
      }
    tofu: harmless
  - name: a move does not add the index
    old: *wall
    new: |
      resource "terraform_data" "side" { count = 1 }
      moved {
        from = terraform_data.wall
        to   = terraform_data.side
      }
    tofu: { destroys: [module.m.terraform_data.wall] }
    rule: entity-moved
  - name: count becomes for_each, and one instance is moved
    old: resource "terraform_data" "wall" { count = 2 }
    new: |
      resource "terraform_data" "wall" { for_each = toset(["left", "right"]) }
      moved {
        from = terraform_data.wall[0]
        to   = terraform_data.wall["left"]
      }
    tofu: { destroys: ["module.m.terraform_data.wall[1]"] }
    rule: entity-moved
  - name: keys are formed in another way
    old: |
      variable "sides" { type = list(string) }
      resource "terraform_data" "wall" { for_each = toset(var.sides) }
    new: |
      variable "sides" { type = list(string) }
      resource "terraform_data" "wall" { for_each = { for side in var.sides : "wall-${side}" => side } }
    arguments: sides = ["left"]
    tofu: { destroys: ['module.m.terraform_data.wall["left"]'] }
    rule: entity-moved
  - name: a new switch is off by default
    old: *one
    new: &switched |
      variable "walled" { default = false }
      resource "terraform_data" "wall" { count = var.walled ? 1 : 0 }
    tofu: { destroys: ["module.m.terraform_data.wall[0]"] }
    rule: entity-removed
  - name: a new switch takes over from a value
    old: |
      variable "brick" { default = null }
      resource "terraform_data" "wall" { count = var.brick != null ? 1 : 0 }
    new: |
      variable "brick" { default = null }
      variable "walled" { default = false }
      resource "terraform_data" "wall" { count = var.walled ? 1 : 0 }
    arguments: brick = "red"
    tofu: { destroys: ["module.m.terraform_data.wall[0]"] }
    rule: entity-removed
  - name: a move starts from what is still declared
    old: *wall
    new: |
      resource "terraform_data" "wall" {}
      resource "terraform_data" "side" {}
      moved {
        from = terraform_data.wall
        to   = terraform_data.side
      }
    tofu: plan-fails
    rule: schema-invalid

requirements:
  - name: the tool must be newer
    old: terraform { required_version = ">= 1.0" }
    new: terraform { required_version = ">= 9.0" }
    tofu: init-fails
    rule: requirement-raised
  - name: the tool must be newer, and is
    old: terraform { required_version = ">= 1.0" }
    new: terraform { required_version = ">= 1.5" }
    tofu: harmless
    diff: breaking
  - name: a child needs a newer provider than the caller allows
    old: &random
      main.tf: *child
      body/main.tf: *pet
    new:
      main.tf: *child
      body/main.tf: |
        terraform {
          required_providers { random = ">= 3.0" }
        }
        resource "random_pet" "cat" {}
    caller: |
      terraform {
        required_providers { random = "~> 2.3" }
      }
    tofu: init-fails
    rule: requirement-raised
  - name: the locked provider is no longer allowed
    old: *pet
    new: |
      terraform {
        required_providers { random = "< 3.0" }
      }
      resource "random_pet" "cat" {}
    tofu: init-fails
    rule: requirement-raised
  - name: a further configuration must be passed
    old: *pet
    new: |
      terraform {
        required_providers {
          random = { source = "hashicorp/random", configuration_aliases = [random.other] }
        }
      }
      resource "random_pet" "cat" {}
    tofu: init-fails
    rule: requirement-raised
  - name: the module configures a provider, and the call repeats
    old: *pet
    new: |
      provider "random" { version = ">= 0" }
      resource "random_pet" "cat" {}
    arguments: count = 1
    tofu: init-fails
    rule: requirement-raised
