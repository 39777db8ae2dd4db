old:
  provider_schemas:
    acme/farm:
      provider:
        block:
          block_types:
            login:
              nesting_mode: list
              max_items: 1
              block:
                attributes: &login
                  user: &text { type: string, optional: true }
                  legacy: *text
                block_types:
                  helper: { nesting_mode: list, max_items: 1, block: { attributes: &helper { command: *text } } }
      resource_schemas:
        farm_barn:
          block:
            attributes:
              name: *text
              status: { type: [list, [object, { phase: string }]], computed: true }
              doors:
                optional: true
                nested_type:
                  nesting_mode: list
                  attributes:
                    width: &width { type: number, required: true }
                    lock: { optional: true, nested_type: { nesting_mode: single, attributes: &lock { code: *text } } }
              roof: { optional: true, nested_type: { nesting_mode: single, attributes: &roof { color: *text } } }
              zone: *text
            block_types:
              stall: { nesting_mode: set, block: { attributes: &stall { animal: *text, feed: *text } } }
              alarm: { nesting_mode: list, max_items: 1, block: { attributes: &alarm { phone: *text } } }
              light: { nesting_mode: list, block: { attributes: &light { watts: *text } } }
              size: { nesting_mode: list, max_items: 1, block: { attributes: { x: *text, y: *text } } }
              yard: { nesting_mode: single, block: { attributes: &yard { area: *text } } }
new:
  provider_schemas:
    acme/farm:
      provider:
        block:
          attributes:
            login:
              optional: true
              nested_type:
                nesting_mode: single
                attributes:
                  user: *text
                  helper: { optional: true, nested_type: { nesting_mode: single, attributes: *helper } }
      resource_schemas:
        farm_barn:
          block:
            attributes:
              name: *text
              status: { type: [object, { phase: string }], computed: true }
              stall: { optional: true, nested_type: { nesting_mode: list, attributes: *stall } }
              alarm: { optional: true, nested_type: { nesting_mode: single, attributes: *alarm } }
              light: { optional: true, nested_type: { nesting_mode: single, attributes: *light } }
              size: { optional: true, type: [object, { x: string, y: string }] }
              zone: { optional: true, type: [list, string] }
            block_types:
              doors:
                nesting_mode: list
                block:
                  attributes: { width: *width }
                  block_types: { lock: { nesting_mode: single, block: { attributes: *lock } } }
              roof: { nesting_mode: single, block: { attributes: *roof } }
              yard: { nesting_mode: list, max_items: 1, block: { attributes: *yard } }
cases:
  - name: single blocks, one within another
    before:
      main.tf: |
        provider "farm" {
          # Who we are.
          login { # as a robot
            user = "robot"

            helper {
              command = "ask" // not a shell
            }
          } # the end
        }
    after:
      main.tf: |
        provider "farm" {
          # Who we are.
          login = { # as a robot
            user = "robot"

            helper = {
              command = "ask" // not a shell
            }
          } # the end
        }

  - name: a key that an object would drop in silence holds back all of its block
    before:
      main.tf: |
        provider "farm" {
          login {
            legacy = "yes"
            helper {
              command = "ask"
            }
          }
        }
    left:
      - provider.farm.login - the new version would refuse part of the result
      - provider.farm.login[0].helper
      - provider.farm.login[0].legacy

  - name: repeated blocks are gathered where the first one stood
    before:
      main.tf: |
        resource "farm_barn" "x" {
          stall { animal = "cow" }
          name = "north" # short

          # Out of use:
          # stall {}

          # The loud one.
          stall {
            animal = "goat"
            feed   = <<-EOT
              hay } ${lower("AND")}
            EOT
          }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          stall = [
            { animal = "cow" },

            # Out of use:
            # stall {}

            # The loud one.
            {
              animal = "goat"
              feed   = <<-EOT
              hay } ${lower("AND")}
            EOT
            },
          ]
          name = "north" # short
        }

  - name: dynamic blocks become loops
    before:
      main.tf: |
        resource "farm_barn" "x" {
          dynamic "stall" {
            # One for each.
            for_each = var.herd
            content {
              animal = "${stall.key}-${stall.value.kind}"
              feed   = jsonencode({ stall = stall.value["feed"] })
            }
          }
          stall {
            animal = "cat"
          }
          dynamic "stall" {
            for_each = var.guests ? ["dog"] : []
            iterator = guest
            content {
              animal = guest.value
            }
          }

          dynamic "alarm" {
            for_each = var.phones
            content {
              phone = alarm.value
            }
          }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          stall = concat(
            # One for each.
            [for stall_key, stall in var.herd : {
              animal = "${stall_key}-${stall.kind}"
              feed   = jsonencode({ stall = stall["feed"] })
            }],
            [
              {
                animal = "cat"
              },
            ],
            [for guest in(var.guests ? ["dog"] : []) : {
              animal = guest
            }],
          )

          alarm = one([for alarm in var.phones : {
            phone = alarm
          }])
        }

  - name: a nested dynamic block sees both iterators, unless it hides the outer one
    before:
      main.tf: |
        provider "farm" {
          dynamic "login" {
            for_each = var.logins
            iterator = it
            content {
              user = it.value.user
              dynamic "helper" {
                for_each = it.value.helpers
                iterator = it
                content {
                  command = it.value.command
                }
              }
            }
          }
        }
    after:
      main.tf: |
        provider "farm" {
          login = one([for it in var.logins : {
            user = it.user
            helper = one([for it in it.helpers : {
              command = it.command
            }])
          }])
        }

  - name: what may not fit into one value, and an iterator that is passed on, are left
    before:
      main.tf: |
        resource "farm_barn" "x" {
          light {}
          light {}
          dynamic "stall" {
            for_each = var.herd
            content {
              animal = jsonencode(stall)
            }
          }
        }
        resource "farm_barn" "y" {
          dynamic "light" {
            for_each = var.lights
            content {}
          }
        }
    left:
      - farm_barn.x.light - it has several items
      - farm_barn.x.light - it has several items
      - farm_barn.x.stall - its `dynamic` block
      - farm_barn.y.light - it may generate several

  - name: an object of a plain type gets every key, and a literal its list
    before:
      main.tf: |
        resource "farm_barn" "x" {
          zone = "west"
          size { x = "1" }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          zone = ["west"]
          size = {
            x = "1"
            y = null
          }
        }

  - name: attributes that are written out become blocks
    before:
      main.tf: |
        resource "farm_barn" "x" {
          # Two of them.
          doors = [
            { width = 1, "lock" : { code = "7" } }, # front
            # Back.
            {
              width = 2,
              lock  = null
            }
          ]
          roof = {} # flat
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          # Two of them.
          doors {
            width = 1
            lock {
              code = "7"
            }
          } # front

          # Back.
          doors {
            width = 2
          }
          # flat
          roof {}
        }

  - name: expressions become dynamic blocks
    before:
      main.tf: |
        resource "farm_barn" "x" {
          doors = var.doors
          roof  = var.flat ? null : var.roof
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          dynamic "doors" {
            for_each = flatten([for items in [var.doors] : items if items != null])

            content {
              dynamic "lock" {
                for_each = try(doors.value.lock, null)[*]

                content {
                  code = try(lock.value.code, null)
                }
              }
              width = doors.value.width
            }
          }
          dynamic "roof" {
            for_each = (var.flat ? null : var.roof)[*]

            content {
              color = try(roof.value.color, null)
            }
          }
        }

  - name: references give what they gave
    before:
      main.tf: |
        resource "farm_barn" "x" {
          count = 2
          lifecycle {
            ignore_changes = [alarm[0].phone, yard.area, light]
          }
        }
        locals {
          first  = farm_barn.x[0].status[0].phase # one
          legacy = farm_barn.x.0.status.0.phase   # two
          all    = farm_barn.x[*].status[0].phase
          each   = [for barn in farm_barn.x : "${barn.status[0].phase}/${barn.yard.area}"]
          whole  = farm_barn.x[0].status
          later  = local.whole[0].phase
          only   = one(farm_barn.x[0].status).phase
          splat  = farm_barn.x[0].status[*].phase
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          count = 2
          lifecycle {
            ignore_changes = [alarm.phone, yard[0].area, light]
          }
        }
        locals {
          first  = farm_barn.x[0].status.phase # one
          legacy = farm_barn.x.0.status.phase  # two
          all    = farm_barn.x[*].status.phase
          each   = [for barn in farm_barn.x : "${barn.status.phase}/${barn.yard[0].area}"]
          whole  = farm_barn.x[0].status[*]
          later  = local.whole[0].phase
          only   = one(farm_barn.x[0].status[*]).phase
          splat  = farm_barn.x[0].status[*].phase
        }

  - name: a reference that no edit would keep is left
    before:
      main.tf: |
        resource "farm_barn" "x" {
          count = 2
        }
        locals {
          barn  = farm_barn.x[0]
          phase = local.barn.status[0].phase
          areas = farm_barn.x.*.yard.area
        }
    left:
      - farm_barn.x.status[0].phase - it cannot be rewritten where it stands
      - farm_barn.x.yard.area - it cannot be rewritten where it stands

  - name: code that was not formatted keeps its own indentation, and is not aligned
    before:
      main.tf: "resource \"farm_barn\" \"x\" {\n\tname=\"a\"\n\tstall {\n\t\tanimal = \"cow\"\n\t\tfeed = \"hay\"\n\t}\n}"
    after:
      main.tf: "resource \"farm_barn\" \"x\" {\n\tname=\"a\"\n\tstall = [\n\t\t{\n\t\t\tanimal = \"cow\"\n\t\t\tfeed = \"hay\"\n\t\t},\n\t]\n}"

  - name: JSON
    before:
      main.tf.json: |
        {"resource":{"farm_barn":{"x":{"//":"kept","alarm":[{"phone":"1"}],"stall":{"animal":"cat"},"roof":"${var.roof}","lifecycle":{"ignore_changes":["alarm[0].phone"]}},"y":{"stall":[{"animal":"cat"}],"dynamic":{"stall":{"for_each":"${var.herd}","content":{"animal":"a \"${stall.key}\"","feed":"${stall.value}"}}}}}},"output":{"o":{"value":"is ${farm_barn.x.status[0].phase}"}}}
    after:
      main.tf.json: |
        {"resource":{"farm_barn":{"x":{"//":"kept","alarm":{"phone":"1"},"stall":[{"animal":"cat"}],"dynamic":{"roof":{"for_each":"${var.roof[*]}","content":{"color":"${try(roof.value.color, null)}"}}},"lifecycle":{"ignore_changes":["alarm.phone"]}},"y":{"stall":"${concat([{ animal = \"cat\" }], [for stall_key, stall in var.herd : { animal = \"a \\\"${stall_key}\\\"\", feed = stall }])}"}}},"output":{"o":{"value":"is ${farm_barn.x.status.phase}"}}}
