old:
  provider_schemas:
    acme/farm:
      resource_schemas:
        farm_barn:
          block:
            attributes:
              id: { type: string, computed: true }
              title: &text { type: string, optional: true }
              region: *text
              port: *text
              script: *text
              token: *text
              disk: *text
            block_types:
              door: { nesting_mode: list, block: { attributes: { wide: *text, squeak: *text } } }
              feed: { nesting_mode: list, block: { attributes: { kind: *text } } }
              extras: { nesting_mode: list, max_items: 1, block: { attributes: { note: *text } } }
              boot: { nesting_mode: list, max_items: 1, block: { attributes: { script: *text, shell: *text } } }
new:
  provider_schemas:
    acme/farm:
      resource_schemas:
        farm_barn:
          block:
            attributes:
              id: { type: string, computed: true }
              long_name: *text
              remark: *text
              regions: { type: [list, string], optional: true }
              port_number: { type: number, optional: true }
              auth: { optional: true, nested_type: { nesting_mode: single, attributes: { secret: *text } } }
              feeds: { optional: true, nested_type: { nesting_mode: list, attributes: { sort: *text } } }
            block_types:
              gate: { nesting_mode: list, block: { attributes: { width: *text } } }
              boot: { nesting_mode: list, max_items: 1, block: { attributes: { script: *text, shell: *text } } }
              volume: { nesting_mode: single, block: { attributes: { size: *text, kind: { type: string, required: true } } } }
annotations:
  resources:
    farm_barn:
      renamed:
        title: long_name
        region: regions
        port: port_number
        script: boot.script
        token: auth.secret
        disk: volume.size
        door: gate
        door.wide: gate.width
        feed: feeds
        feed.kind: feeds.sort
        extras.note: remark
cases:
  - name: neighbours and comments are aligned again
    before:
      main.tf: |
        resource "farm_barn" "x" {
          count  = 1      # one
          title  = "a"    # two
          region = "west" # three
          port   = "80"
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          count       = 1        # one
          long_name   = "a"      # two
          regions     = ["west"] # three
          port_number = "80"
        }

  - name: a move and a change of form are one edit
    before:
      main.tf: |
        resource "farm_barn" "x" {
          token = var.token
          feed {
            kind = "hay"
          }
        }
        output "o" { value = [farm_barn.x.feed[0].kind, farm_barn.x.token, farm_barn.x.extras[0].note] }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          auth = {
            secret = var.token
          }
          feeds = [
            {
              sort = "hay"
            },
          ]
        }
        output "o" { value = [farm_barn.x.feeds[0].sort, farm_barn.x.auth.secret, farm_barn.x.remark] }

  - name: into a block that is there, and out of one that goes
    before:
      main.tf: |
        resource "farm_barn" "x" {
          # Runs once.
          script = "up"

          # Odds and ends.
          extras {
            note = "old"
          }

          boot { shell = "sh" }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          # Odds and ends.

          boot {
            shell = "sh"
            # Runs once.
            script = "up"
          }
          remark = "old"
        }

  - name: an expression is put into a list unless it is null
    before:
      main.tf: |
        resource "farm_barn" "x" {
          region = var.region
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          regions = var.region == null ? null : [var.region]
        }

  - name: an edit that would leave a fault is not made, and the others are
    before:
      main.tf: |
        resource "farm_barn" "x" {
          title  = "a"
          disk   = "9"
          port   = var.port
          script = "up"
          door {
            wide   = "1"
            squeak = "yes"
          }
          dynamic "boot" {
            for_each = var.boots
            content {}
          }
        }
    after:
      main.tf: |
        resource "farm_barn" "x" {
          long_name = "a"
          disk      = "9"
          port      = var.port
          script    = "up"
          door {
            wide   = "1"
            squeak = "yes"
          }
          dynamic "boot" {
            for_each = var.boots
            content {}
          }
        }
    left:
      - farm_barn.x.disk - the new version would refuse part of the result
      - farm_barn.x.door - the new version would refuse part of the result
      - farm_barn.x.port - its value is an expression
      - farm_barn.x.script - its target is in a block that is repeated or generated

  - name: the first half of a read is not rewritten without the second
    before:
      main.tf: |
        resource "farm_barn" "x" {}
        locals {
          doors = farm_barn.x.door
          width = local.doors[0].wide
        }
    left:
      - farm_barn.x.door - what it gives is read elsewhere

  - name: overrides, checks of other providers and installed modules
    before:
      main.tf: |
        resource "farm_barn" "x" {}
      override.tf: |
        resource "farm_barn" "x" {
          title = "a"
        }
      other/main.tf: |
        terraform {
          required_providers {
            farm = { source = "else/ranch" }
          }
        }
        resource "farm_barn" "x" {
          title = "a"
        }
      .terraform/modules/m/main.tf: |
        resource "farm_barn" "y" {
          title = "a"
        }
    after:
      override.tf: |
        resource "farm_barn" "x" {
          long_name = "a"
        }
    left: [farm_barn.y.title]

  - name: JSON keeps its layout
    before:
      main.tf.json: |
        {
            "resource": [
                {
                    "farm_barn": {
                        "x": {
                            "title": "a",
                            "script": "${self.title}",
                            "dynamic": {
                                "door": {
                                    "for_each": "${var.doors}",
                                    "content": {
                                        "wide": "${door.value}"
                                    }
                                }
                            }
                        }
                    }
                }
            ]
        }
    after:
      main.tf.json: |
        {
            "resource": [
                {
                    "farm_barn": {
                        "x": {
                            "long_name": "a",
                            "boot": {
                                "script": "${self.long_name}"
                            },
                            "dynamic": {
                                "gate": {
                                    "iterator": "door",
                                    "for_each": "${var.doors}",
                                    "content": {
                                        "width": "${door.value}"
                                    }
                                }
                            }
                        }
                    }
                }
            ]
        }
