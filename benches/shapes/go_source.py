"""A provider's Go source."""

import json

from .common import Input, Json, lines, shape
from .terraform import TEXT, dump

HEAD = 'package main\n\nimport "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"\n\n'
MAIN = """import "github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
}

func provider() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{
%s	}}
}
"""
RESOURCE = """func barn%d() *schema.Resource {
	return &schema.Resource{Schema: map[string]*schema.Schema{
%s	}}
}
"""


def provider(resource_count: int, attribute_count: int) -> Input:
    arguments = lines(
        lambda at: f'"a{at}": {{Type: schema.TypeString, Optional: true, ForceNew: true}},\n', attribute_count
    )
    source = {f"source/barn{at}.go": HEAD + RESOURCE % (at, arguments) for at in range(resource_count)}
    source["source/main.go"] = HEAD + MAIN % lines(lambda at: f'"farm_barn{at}": barn{at}(),\n', resource_count)
    source["source/go.mod"] = "module example.com/terraform-provider-farm\n"
    block: Json = {"attributes": {f"a{at}": TEXT for at in range(attribute_count)}}
    dumped = json.dumps(dump({f"farm_barn{at}": block for at in range(resource_count)}))
    return Input("annotate dump source", source | {"dump": dumped}, status=0)


@shape(200)
def resources(n: int) -> Input:
    return provider(n, 20)


@shape(700)
def attributes(n: int) -> Input:
    return provider(1, n)
