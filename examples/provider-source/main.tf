resource "orchard_volume" "logs" {
  name   = "logs"
  backup = "hourly"
}

resource "orchard_volume" "photos" {
  name = "photos"
  disk = "hdd"
}
