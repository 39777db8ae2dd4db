variable "size" { type = number }
variable "roof" { type = object({ pitch = string, gutter = optional(bool, true) }) }
variable "unset" { default = ["default"] }

output "doubled" { value = var.size * 2 }
output "roof" { value = var.roof }
output "unset" { value = var.unset }
