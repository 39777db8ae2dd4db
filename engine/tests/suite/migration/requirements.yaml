old:
  provider_schemas:
    registry.opentofu.org/acme/farm:
      resource_schemas:
        farm_barn: { block: { attributes: { title: &text { type: string, optional: true } } } }
new:
  provider_schemas:
    registry.opentofu.org/fork/farm:
      resource_schemas:
        farm_barn: { block: { attributes: { name: *text } } }
annotations:
  resources: { farm_barn: { renamed: { title: name } } }
version: v2.1.0
cases:
  - name: the source and the constraint of this provider alone
    before:
      main.tf: |
        terraform {
          required_providers {
            farm = {
              source  = "Acme/farm" # ours
              version = "~> 1.4"    # not yet 2
            }
            other = { source = "else/farm", version = "1.0.0" }
          }
        }
        resource "farm_barn" "x" {}
    after:
      main.tf: |
        terraform {
          required_providers {
            farm = {
              source  = "fork/farm" # ours
              version = "~> 2.1"    # not yet 2
            }
            other = { source = "else/farm", version = "1.0.0" }
          }
        }
        resource "farm_barn" "x" {}

  - name: a lower bound rises only in a module that now needs it
    before:
      a/main.tf: |
        terraform {
          required_providers {
            farm = ">= 1.0"
          }
        }
        resource "farm_barn" "x" { title = "a" }
      b/main.tf.json: |
        {"terraform":{"required_providers":{"farm":{"version":">= 1.0"}}},"provider":{"farm":{"version":"< 2"}}}
    after:
      a/main.tf: |
        terraform {
          required_providers {
            farm = {
              source  = "fork/farm"
              version = ">= 2.1.0"
            }
          }
        }
        resource "farm_barn" "x" { name = "a" }
      b/main.tf.json: |
        {"terraform":{"required_providers":{"farm":{"source":"fork/farm","version":">= 1.0"}}},"provider":{"farm":{"version":">= 2.1.0, < 3.0.0"}}}

  - name: a module that declares nothing would stay with the old provider
    before:
      a/main.tf: |
        resource "farm_barn" "x" {}
      b/main.tf: |
        resource "farm_barn" "x" {}
      b/versions.tf: |
        terraform {
          required_providers {}
        }
    after:
      a/main.tf: |
        resource "farm_barn" "x" {}

        terraform {
          required_providers {
            farm = {
              source = "fork/farm"
            }
          }
        }
      b/versions.tf: |
        terraform {
          required_providers {
            farm = {
              source = "fork/farm"
            }
          }
        }
