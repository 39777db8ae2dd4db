terraform {
  required_providers {
    trellis = { source = "demo/trellis", version = "3.0.0" }
  }
}

resource "trellis_route" "api" {
  host = "api.example.com"
}
