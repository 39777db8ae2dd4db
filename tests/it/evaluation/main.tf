variable "layered" { default = "default" }
variable "nullable" { default = "default" }

variable "unnullable" {
  default  = "default"
  nullable = false
}

variable "stalls" {
  type = list(object({ name = string, size = optional(number, 2), tags = optional(map(string)) }))
}

variable "names" {
  type    = set(string)
  default = ["b", "a", 3, "a"]
}

variable "sizes" {
  type    = map(number)
  default = { a = "1", b = 2.5 }
}

variable "mixed" {
  type    = list(any)
  default = [1, "a", true]
}

locals {
  barn = { name = "red", doors = [{ width = 1 }, { width = 2 }] }
  kept = <<-END
    one
      ${local.barn.name}
    %{~ for door in local.barn.doors ~}
    ${door.width},
    %{~ endfor ~}
  END
}

module "child" {
  source = "./child"
  size   = "3"
  roof   = { pitch = 30, colour = local.barn.name }
}
