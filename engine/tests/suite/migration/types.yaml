old:
  provider_schemas:
    acme/farm:
      resource_schemas:
        farm_shed: &before
          block:
            attributes:
              id: &id { type: string, computed: true }
              title: &text { type: string, optional: true }
              gone: *text
        farm_pen: *before
      data_source_schemas:
        farm_shed: *before
new:
  provider_schemas:
    acme/farm:
      resource_schemas:
        farm_barn: &after { block: { attributes: { id: *id, name: *text } } }
        farm_paddock: *after
      data_source_schemas:
        farm_barn: *after
annotations:
  resources:
    farm_barn: { takes_state_of: [farm_shed], renamed: { title: name } }
    farm_paddock: { formerly: [farm_pen], renamed: { title: name } }
  data_sources:
    farm_barn: { formerly: [farm_shed], renamed: { title: name } }
cases:
  - name: a provider that takes the state over gets a moved block
    before:
      main.tf: |
        resource "farm_shed" "x" {
          count = 2
          title = data.farm_shed.y.title
        }

        moved {
          from = farm_shed.w
          to   = farm_shed.x
        }
      more.tf.json: |
        {"data":{"farm_shed":{"y":{"title":"a"}}},"output":{"o":{"value":"${farm_shed.x[0].title}","depends_on":["farm_shed.x"]}}}
      tests/a.tftest.hcl: |
        run "a" {
          assert {
            condition     = farm_shed.x[0].title != ""
            error_message = "farm_shed.x has no title"
          }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          count = 2
          name  = data.farm_barn.y.name
        }

        moved {
          from = farm_shed.w
          to   = farm_shed.x
        }

        moved {
          from = farm_shed.x
          to   = farm_barn.x
        }
      more.tf.json: |
        {"data":{"farm_barn":{"y":{"name":"a"}}},"output":{"o":{"value":"${farm_barn.x[0].name}","depends_on":["farm_barn.x"]}}}
      tests/a.tftest.hcl: |
        run "a" {
          assert {
            condition     = farm_barn.x[0].name != ""
            error_message = "farm_shed.x has no title"
          }
        }

  - name: the state that a moved block covers is not left to anybody
    before:
      main.tf.json: |
        {"resource":{"farm_shed":{"x":{}}}}
      terraform.tfstate: |
        {"version":4,"lineage":"l","serial":1,"resources":[{"mode":"managed","type":"farm_shed","name":"x","instances":[{"attributes":{"id":"1"}}]}]}
    after:
      main.tf.json: |
        {"resource":{"farm_barn":{"x":{}}},"moved":{"from":"farm_shed.x","to":"farm_barn.x"}}

  - name: otherwise each saved object is imported, from the root
    before: &estate
      main.tf: |
        module "yard" {
          source   = "./yard"
          for_each = toset(["a"])
        }
      yard/main.tf: |
        resource "farm_pen" "x" {
          count = 2
        }
      terraform.tfstate: |
        {"version":4,"lineage":"l","serial":1,"resources":[{"module":"module.yard[\"a\"]","mode":"managed","type":"farm_pen","name":"x","instances":[{"index_key":0,"attributes":{"id":"p-0"}},{"index_key":1,"attributes":{"id":"p\"${1}"}}]}]}
    after:
      main.tf: &imports |
        module "yard" {
          source   = "./yard"
          for_each = toset(["a"])
        }

        import {
          to = module.yard["a"].farm_paddock.x[0]
          id = "p-0"
        }

        import {
          to = module.yard["a"].farm_paddock.x[1]
          id = "p\"$${1}"
        }
      yard/main.tf: &removal |
        resource "farm_paddock" "x" {
          count = 2
        }

        removed {
          from = farm_pen.x

          lifecycle {
            destroy = false
          }
        }
    left:
      - module.yard["a"].farm_pen.x[0] - the new version cannot read it even to forget it
      - module.yard["a"].farm_pen.x[1] - the new version cannot read it even to forget it

  - name: and with leave, is taken out of the state
    allow_loss: true
    before: *estate
    after:
      main.tf: *imports
      yard/main.tf: *removal
      terraform.tfstate: |
        {"version":4,"lineage":"l","serial":2,"resources":[]}

  - name: a type stays where any part of its renaming cannot be done
    before:
      main.tf: |
        resource "farm_pen" "stateless" {}
        resource "farm_shed" "sets" { gone = "a" }
        resource "farm_shed" "read" { title = "a" }
        resource "farm_shed" "taken" {}
        resource "farm_barn" "taken" {}
        output "o" { value = farm_shed.read.gone }
    left:
      - farm_pen.stateless - its objects have to be imported anew
      - farm_shed.read - a reference to it cannot be rewritten
      - farm_shed.read
      - farm_shed.sets - the new type would refuse some of its arguments
      - farm_shed.taken - an override or an `import` block names it too, or its new address is taken
