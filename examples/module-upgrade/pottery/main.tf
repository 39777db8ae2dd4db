module "kiln" {
  source = "../kiln-1.4.0"

  name = "north"
  door = { width = 60, bolt = true }
}
