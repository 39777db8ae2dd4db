resource "trellis_route" "shop" {
  host = "shop.example.com"
  wait = 30
}
