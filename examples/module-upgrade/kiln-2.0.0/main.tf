variable "name" {
  type = string
}

variable "door" {
  type = object({
    width = number
  })
}

resource "terraform_data" "firing_chamber" {
  input = { name = var.name, door = var.door }
}

output "chamber_id" {
  value = terraform_data.firing_chamber.id
}
