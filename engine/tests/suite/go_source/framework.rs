//! What the plugin framework's fields mean.

use serde_json::json;

use super::Provider;

const MAIN: &str = r#"package main

import "github.com/hashicorp/terraform-plugin-framework/providerserver"

type farm struct{}

func (farm) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
    response.TypeName = "farm"
}

func (farm) Resources(context.Context) []func() resource.Resource {
    return []func() resource.Resource{func() resource.Resource { return &barn{} }}
}

func main() {
    providerserver.Serve(nil, func() provider.Provider { return farm{} }, providerserver.ServeOpts{})
}
"#;

const BARN: &str = r#"package main

import (
    "example.org/elsewhere"
    "github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
    "github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
    "github.com/hashicorp/terraform-plugin-framework/attr"
    "github.com/hashicorp/terraform-plugin-framework/path"
    "github.com/hashicorp/terraform-plugin-framework/resource/schema"
    "github.com/hashicorp/terraform-plugin-framework/resource/schema/listdefault"
    "github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
    "github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
    "github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
    stock "github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
    "github.com/hashicorp/terraform-plugin-framework/schema/validator"
    "github.com/hashicorp/terraform-plugin-framework/types"
)

type attributes = map[string]schema.Attribute
type barn struct{}

func (*barn) Create() {}

func (*barn) Metadata(_ context.Context, request resource.MetadataRequest, response *resource.MetadataResponse) {
    response.TypeName = request.ProviderTypeName + "_barn"
}

func with(modifiers ...planmodifier.String) schema.Attribute {
    return schema.StringAttribute{Optional: true, PlanModifiers: modifiers}
}
"#;

/// `schema` is what stands in the braces of the resource's `Schema`.
fn provider(paths: &str, schema: &str, more: &str) -> Provider {
    let method =
        "func (*barn) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse)";
    let barn = format!("{BARN}{method} {{ response.Schema = schema.Schema{{{schema}}} }}\n{more}");
    Provider::new(paths).with("main.go", MAIN).with("barn.go", &barn)
}

#[test]
fn a_modifier_counts_by_its_package_and_by_what_it_does() {
    let schema = r#"Attributes: attributes{
        "bare": with(), "beside": with(sometimes{}, stock.RequiresReplace()), "conditional": with(stock.RequiresReplaceIf(nil, "", "")),
        "kept": with(stock.UseStateForUnknown()), "namesake": with(elsewhere.RequiresReplace()),
        "own": with(sometimes{}), "supplied": with(supplies{}), "wrapped": with(fixed()),
    }"#;
    let more = r#"func fixed() planmodifier.String { return stock.RequiresReplace() }
    type sometimes struct{}
    func (sometimes) PlanModifyString(_ context.Context, request planmodifier.StringRequest, response *planmodifier.StringResponse) {
        if request.StateValue.IsNull() { return }
        response.RequiresReplace = true
    }
    type supplies struct{}
    func (supplies) PlanModifyString(_ context.Context, _ planmodifier.StringRequest, response *planmodifier.StringResponse) {
        response.PlanValue = types.StringValue("x")
    }"#;
    let provider = provider("bare beside conditional kept namesake own supplied wrapped", schema, more);
    assert_eq!(provider.marks(), "beside wrapped | bare kept supplied");
    assert_eq!(provider.facts()["defaults"].get("supplied"), None);
}

#[test]
fn a_modifier_on_a_block_covers_its_members() {
    let schema = r#"Blocks: map[string]schema.Block{
        "door": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{"colour": with()}}},
        "roof": schema.ListNestedBlock{
            PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()},
            NestedObject: schema.NestedBlockObject{Attributes: attributes{"pitch": with()}},
        },
    }"#;
    assert_eq!(provider("door.colour roof.pitch", schema, "").marks(), "roof roof.pitch | *");
}

#[test]
fn what_modify_plan_may_replace_for_is_unknown() {
    for (body, marks) in [
        ("response.Diagnostics.Append(request.Plan.Get(nil, nil)...)", "| *"),
        (r#"if request.State.Raw.IsNull() { response.RequiresReplace.Append(path.Root("a")) }"#, "| b"),
        (r#"response.RequiresReplace = append(response.RequiresReplace, path.Root("b"))"#, "| a"),
        ("response.RequiresReplace = elsewhere.Paths()", "|"),
        ("elsewhere.Modify(request, response)", "|"),
    ] {
        let more = format!(
            "func (*barn) ModifyPlan(_ context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {{ {body} }}"
        );
        assert_eq!(
            provider("a b", r#"Attributes: attributes{"a": with(), "b": with()}"#, &more).marks(),
            marks,
            "{body}"
        );
    }
}

#[test]
fn defaults_allowed_values_and_conflicts() {
    let schema = r#"Attributes: attributes{
        "wood": schema.StringAttribute{Optional: true, Default: stringdefault.StaticString("oak"),
            Validators: []validator.String{stringvalidator.OneOf([]string{"oak", "pine"}...)}},
        "timber": schema.StringAttribute{Optional: true, DeprecationMessage: "Old.",
            Validators: []validator.String{stringvalidator.ConflictsWith(path.MatchRelative().AtParent().AtName("wood"))}},
        "feeds": schema.ListAttribute{Optional: true,
            Default: listdefault.StaticValue(types.ListValueMust(types.StringType, []attr.Value{types.StringValue("hay")})),
            Validators: []validator.List{listvalidator.ValueStringsAre(stringvalidator.OneOfCaseInsensitive("hay"))}},
    }"#;
    assert_eq!(
        provider("wood timber feeds:list", schema, "").facts(),
        json!({
            "defaults": {"wood": "oak", "feeds": ["hay"]},
            "allowed": {"wood": ["oak", "pine"], "feeds": ["hay"]},
            "any_case": ["feeds"],
            "complete": ["immutable", "defaults", "allowed"],
            "notices": {"timber": "Old."},
            "successors": {"timber": "wood"},
        })
    );
}

#[test]
fn a_resource_is_found_by_its_methods_where_main_cannot_be_followed() {
    let provider = provider("a", r#"Attributes: attributes{"a": with(stock.RequiresReplace())}"#, "");
    assert_eq!(provider.with("main.go", "package main\nfunc main() {}").marks(), "a | *");
}
