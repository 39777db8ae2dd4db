variable "name" {
  type = string
}

variable "door" {
  type = object({
    width = number
    bolt  = optional(bool, false)
  })
}

resource "terraform_data" "chamber" {
  input = { name = var.name, door = var.door }
}

output "chamber_id" {
  value = terraform_data.chamber.id
}
