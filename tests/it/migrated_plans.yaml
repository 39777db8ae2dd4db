moves:
  - name: references in both syntaxes, the state, and the constraint
    old: { provider: hashicorp/random, version: 2.3.0 }
    new: { provider: hashicorp/random, version: 3.1.0 }
    facts: { resources: { random_id: { renamed: { b64: b64_url } } } }
    code:
      main.tf: |
        resource "random_id" "seed" {
          count       = 2
          byte_length = 4
        }

        output "all" {
          value = random_id.seed[*].b64
        }
      pets.tf.json: |
        { "resource": { "random_pet": { "x": { "keepers": { "seed": "of ${random_id.seed[1].b64}" } } } } }
    edits: [drop, rewrite-reference, set-version]

  - name: a renamed argument, which would replace the resource if it were lost
    old:
      provider: hashicorp/random
      version: 2.3.0
      pretend:
        resource_schemas:
          random_string: { block: { attributes: { number: null, with_digits: { type: bool, optional: true } } } }
    new: { provider: hashicorp/random, version: 3.1.0 }
    facts: { resources: { random_string: { renamed: { with_digits: number } } } }
    applied:
      main.tf: |
        resource "random_string" "x" {
          length = 8
          number = false
        }
    code:
      main.tf: |
        resource "random_string" "x" {
          length      = 8     # short
          with_digits = false # and easy to say
        }
    edits: [move, set-version]

  - name: a fork, which a child module does not inherit
    old: { provider: hashicorp/random, version: 2.3.0 }
    new: { provider: fork/random, version: 3.1.0 }
    facts: { resources: { random_id: { renamed: { b64: b64_url } } } }
    code:
      main.tf: |
        resource "random_id" "x" {
          byte_length = 4
        }

        module "child" {
          source = "./child"
        }
      child/main.tf: |
        resource "random_id" "y" {
          byte_length = 4
        }

        output "o" {
          value = random_id.y.b64
        }
    edits: [drop, replace-provider, rewrite-reference, set-version]

forms:
  - name: blocks become attributes, as the helm provider wants them
    old: { provider: hashicorp/helm, version: 2.17.0 }
    new: { provider: hashicorp/helm, version: 3.1.2 }
    is_remote: true
    code:
      main.tf: |
        variable "settings" {
          type    = map(string)
          default = {}
        }

        provider "helm" {
          kubernetes {
            config_path = "none"

            dynamic "exec" {
              for_each = length(var.settings) > 0 ? [1] : []
              content {
                api_version = "client.authentication.k8s.io/v1"
                command     = "false"
              }
            }
          }
        }

        resource "helm_release" "x" {
          name  = "lantern"
          chart = "./lantern"

          set {
            name  = "replicas"
            value = 2
          }

          dynamic "set" {
            for_each = var.settings
            content {
              name  = set.key
              value = set.value
            }
          }

          postrender {
            binary_path = "cat"
          }
        }

        output "revision" {
          value = helm_release.x.metadata[0].revision
        }
      more.tf.json: |
        {
          "resource": {
            "helm_release": {
              "y": { "name": "wick", "chart": "./wick", "set_list": { "name": "hosts", "value": ["a"] } }
            }
          }
        }
    edits: [rewrite-reference, set-version, to-attribute, wrap]

  - name: the attributes have the values that the blocks stood for
    old:
      pretend:
        resource_schemas:
          terraform_data:
            block:
              attributes: { input: null, triggers_replace: null }
              block_types:
                input: { nesting_mode: list, max_items: 1, block: { attributes: &pair { k: &text { type: string, optional: true }, v: *text } } }
                triggers_replace: { nesting_mode: list, block: { attributes: *pair } }
    new:
      pretend:
        resource_schemas:
          terraform_data:
            block:
              attributes:
                input: { type: null, nested_type: { nesting_mode: single, attributes: *pair } }
                triggers_replace: { type: null, nested_type: { nesting_mode: list, attributes: *pair } }
    applied:
      main.tf: |
        resource "terraform_data" "x" {
          input            = { k = "only" }
          triggers_replace = [{ k = "first", v = "0" }, { k = "a", v = "1" }, { k = "b", v = "2" }, { k = "s", v = "s" }]
        }
        resource "terraform_data" "none" {}
        resource "terraform_data" "json" {
          input            = { k = "only" }
          triggers_replace = [{ k = "0", v = "p" }, { k = "1", v = "q" }]
        }
      more.tf.json: "{}"
    code:
      main.tf: |
        resource "terraform_data" "x" {
          triggers_replace {
            k = "first"
            v = "0"
          }
          input {
            k = "only"
          }
          dynamic "triggers_replace" {
            for_each = { b = "2", a = "1" }
            iterator = each_one
            content {
              k = each_one.key
              v = each_one.value
            }
          }
          dynamic "triggers_replace" {
            for_each = toset(["s"])
            content {
              k = triggers_replace.key
              v = triggers_replace.value
            }
          }
        }

        resource "terraform_data" "none" {
          dynamic "input" {
            for_each = []
            content {
              k = input.value
            }
          }
        }
      more.tf.json: |
        {
          "resource": {
            "terraform_data": {
              "json": {
                "input": [{ "k": "only" }],
                "dynamic": {
                  "triggers_replace": {
                    "for_each": ["p", "q"],
                    "content": { "k": "${tostring(triggers_replace.key)}", "v": "${triggers_replace.value}" }
                  }
                }
              }
            }
          }
        }
    only: [root/main.tf, root/more.tf.json]
    edits: [to-attribute, unwrap]

  - name: attributes become blocks, written out and generated
    old:
      provider: hashicorp/tls
      version: 4.0.6
      pretend:
        resource_schemas:
          tls_cert_request:
            block:
              block_types: null
              attributes:
                subject: { optional: true, nested_type: { nesting_mode: list, attributes: { common_name: *text, country: *text } } }
    new: { provider: hashicorp/tls, version: 4.0.6 }
    applied:
      key.tf: |
        resource "tls_private_key" "x" {
          algorithm = "ED25519"
        }
      main.tf: |
        resource "tls_cert_request" "written" {
          private_key_pem = tls_private_key.x.private_key_pem
          subject {
            common_name = "a.example"
            country     = "NZ"
          }
        }
        resource "tls_cert_request" "given" {
          private_key_pem = tls_private_key.x.private_key_pem
          subject { common_name = "b.example" }
        }
        resource "tls_cert_request" "none" {
          private_key_pem = tls_private_key.x.private_key_pem
        }
    code:
      main.tf: |
        locals {
          subjects = { given = [{ common_name = "b.example" }], none = null }
        }

        resource "tls_cert_request" "written" {
          private_key_pem = tls_private_key.x.private_key_pem
          subject         = [{ common_name = "a.example", country = "NZ" }]
        }

        resource "tls_cert_request" "given" {
          private_key_pem = tls_private_key.x.private_key_pem
          subject         = local.subjects.given
        }

        resource "tls_cert_request" "none" {
          private_key_pem = tls_private_key.x.private_key_pem
          subject         = local.subjects.none
        }
    edits: [to-blocks]

types:
  - name: a provider that takes the state over
    old:
      pretend:
        resource_schemas:
          terraform_data: null
          null_resource:
            block:
              attributes: { id: { type: string, computed: true }, triggers: { type: [map, string], optional: true } }
    new: {}
    facts: { resources: { terraform_data: { takes_state_of: [null_resource] } } }
    applied:
      main.tf: ""
    code:
      main.tf: |
        resource "null_resource" "x" {
          provider = terraform
        }

        output "id" {
          value = null_resource.x.id
        }
      terraform.tfstate: |
        {
          "version": 4, "terraform_version": "1.11.0", "lineage": "l", "serial": 9,
          "outputs": { "id": { "type": "string", "value": "7" } },
          "resources": [{
            "mode": "managed", "type": "null_resource", "name": "x",
            "provider": "provider[\"terraform.io/builtin/terraform\"]",
            "instances": [{ "schema_version": 0, "attributes": { "id": "7", "triggers": null } }]
          }]
        }
    edits: [add-moved, rename-type, rewrite-reference]

  - name: a provider that does not, whose objects are imported anew
    old:
      provider: hashicorp/random
      version: 2.3.0
      pretend:
        resource_schemas:
          random_uuid: null
          random_guid: { block: { attributes: { id: &read { type: string, computed: true }, result: *read } } }
    new: { provider: hashicorp/random, version: 3.1.0 }
    facts: { resources: { random_uuid: { formerly: [random_guid] } } }
    flags: [--allow-loss]
    applied:
      main.tf: ""
    code:
      main.tf: |
        module "child" {
          source   = "./child"
          for_each = toset(["a"])
        }

        resource "random_guid" "x" {
          count = 1
        }

        output "ids" {
          value = "${random_guid.x[0].result} ${module.child["a"].id}"
        }
      child/main.tf: |
        resource "random_guid" "y" {}

        output "id" {
          value = random_guid.y.result
        }
      terraform.tfstate: |
        {
          "version": 4, "terraform_version": "1.11.0", "lineage": "l", "serial": 9,
          "outputs": {
            "ids": { "type": "string", "value": "00000000-0000-4000-8000-00000000000a 00000000-0000-4000-8000-00000000000b" }
          },
          "resources": [
            {
              "mode": "managed", "type": "random_guid", "name": "x",
              "provider": "provider[\"registry.opentofu.org/hashicorp/random\"]",
              "instances": [{ "index_key": 0, "attributes": { "id": "00000000-0000-4000-8000-00000000000a" } }]
            },
            {
              "module": "module.child[\"a\"]", "mode": "managed", "type": "random_guid", "name": "y",
              "provider": "provider[\"registry.opentofu.org/hashicorp/random\"]",
              "instances": [{ "attributes": { "id": "00000000-0000-4000-8000-00000000000b" } }]
            }
          ]
        }
    edits: [add-import, add-removed, drop, rename-type, rewrite-reference, set-version]
    imports: ['module.child["a"].random_uuid.y', "random_uuid.x[0]"]

calls:
  - name: a renamed variable and a renamed output
    old: |
      variable "size" {
        description = "How many words the name has."
        default     = 2
      }
      resource "random_pet" "x" { length = var.size }
      output "pet" { value = random_pet.x.id }
    new: |
      variable "word_count" {
        description = "How many words the name has."
        default     = 2
      }
      resource "random_pet" "x" { length = var.word_count }
      output "name" { value = random_pet.x.id }
    caller: |
      module "m" {
        source = "../called"
        count  = 2
        size   = 3 # long enough
      }

      output "pets" {
        value = [module.m[0].pet, module.m[*].pet, [for one in module.m : one.pet]]
      }
    unmigrated: invalid
    edits: [move, rewrite-reference]

  - name: a key of an object, which would be dropped in silence
    old: |
      variable "pet" { type = object({ size = optional(number, 2) }) }
      resource "random_pet" "x" { length = var.pet.size }
    new: |
      variable "pet" { type = object({ words = optional(number, 2) }) }
      resource "random_pet" "x" { length = var.pet.words }
    facts: { root: { renamed: { pet.size: pet.words } } }
    caller: |
      module "m" {
        source = "../called"
        pet    = { size = 3 }
      }
    unmigrated: { destroys: [module.m.random_pet.x] }
    edits: [move]

  - name: variables that are gathered in an object, and a value that becomes a list
    old: |
      variable "size" { type = number }
      variable "glue" { type = string }
      variable "prefix" { type = string }
      resource "random_pet" "x" {
        length    = var.size
        separator = var.glue
        prefix    = var.prefix
      }
    new: |
      variable "style" { type = object({ size = number, glue = string }) }
      variable "prefix" { type = list(string) }
      resource "random_pet" "x" {
        length    = var.style.size
        separator = var.style.glue
        prefix    = join("", var.prefix)
      }
    facts: { root: { renamed: { size: style.size, glue: style.glue } } }
    caller: |
      module "m" {
        source = "../called"
        size   = 3
        glue   = lower("_")
        prefix = "old"
      }
    unmigrated: invalid
    edits: [move, wrap]
