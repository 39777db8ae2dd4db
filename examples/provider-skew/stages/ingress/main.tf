terraform {
  required_providers {
    trellis = { source = "demo/trellis", version = "2.1.0" }
  }
}

module "routes" {
  source = "../../modules/routes"
}
