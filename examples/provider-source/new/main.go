package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
}

func provider() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"orchard_volume": volume()}}
}

func volume() *schema.Resource {
	return &schema.Resource{
		CreateContext: schema.NoopContext,
		ReadContext:   schema.NoopContext,
		UpdateContext: schema.NoopContext,
		DeleteContext: schema.NoopContext,
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"backup": choice("daily", "weekly"),
			"disk":   replacing(choice("ssd", "hdd")),
		},
	}
}

// The first value is the default.
func choice(values ...string) *schema.Schema {
	return &schema.Schema{
		Type:         schema.TypeString,
		Optional:     true,
		Default:      values[0],
		ValidateFunc: validation.StringInSlice(values, false),
	}
}

func replacing(argument *schema.Schema) *schema.Schema {
	argument.ForceNew = true
	return argument
}
