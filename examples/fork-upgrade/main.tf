resource "orchard_cluster" "main" {
  name               = "shop"
  api_allowed_ranges = ["192.0.2.0/24"]
}

resource "orchard_node_pool" "workers" {
  name      = "workers"
  max_surge = 2

  # The images need the room.
  root_volume_size = 200
  root_volume_type = "ssd"
}

output "disk_gb" {
  value = orchard_node_pool.workers.root_volume_size
}
