//! What the plugin SDK's fields mean.

use serde_json::json;

use super::Provider;

#[test]
fn a_mark_on_a_block_leaves_its_members_and_one_in_a_set_puts_the_others_in_doubt() {
    let code = r#"func barn() *schema.Resource {
        block := func(kind schema.ValueType, isFixed bool, all fields) *schema.Schema {
            return &schema.Schema{Type: kind, Optional: true, ForceNew: isFixed, Elem: &schema.Resource{Schema: all}}
        }
        return updatable(fields{
            "doors": block(schema.TypeList, true, fields{"colour": plain()}),
            "roof": block(schema.TypeList, false, fields{"pitch": fixed(), "tiles": plain()}),
            "stall": block(schema.TypeSet, false, fields{"number": fixed(), "straw": plain()}),
            "tags": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString, ForceNew: true}},
        })
    }"#;
    let provider =
        Provider::sdk("doors.colour roof.pitch roof.tiles stall{}.number stall{}.straw tags:list", code);
    assert_eq!(provider.marks(), "doors roof.pitch stall.number | doors.colour roof.tiles tags");
}

fn with_hook(hook: &str) -> String {
    let code = format!(
        r#"func barn() *schema.Resource {{
            barn := updatable(fields{{"a": plain(), "b": plain(), "name": fixed(),
                "roof": {{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{{Schema: fields{{"x": plain(), "y": plain()}}}}}}}})
            barn.CustomizeDiff = {hook}
            return barn
        }}
        func shrinks(d *schema.ResourceDiff, key string) error {{
            if d.HasChange(key) {{ return d.ForceNew(key) }}
            return nil
        }}"#
    );
    Provider::sdk("a b name roof.x roof.y", &code).marks()
}

#[test]
fn what_a_hook_may_replace_for_is_unknown() {
    let own = |body: &str| {
        format!("func(ctx context.Context, d *schema.ResourceDiff, meta any) error {{ {body} }}")
    };
    for (hook, marks) in [
        (r#"customdiff.ComputedIf("a", elsewhere.Test)"#.to_owned(), "name | *"),
        (
            r#"customdiff.All(customdiff.ForceNewIfChange("roof.0.x", elsewhere.Test))"#.to_owned(),
            "name | a b roof.y",
        ),
        (
            format!("customdiff.If(elsewhere.Test, {})", own(r#"return shrinks(d, "b")"#)),
            "name | a roof roof.x roof.y",
        ),
        (own(r#"return d.ForceNew(fmt.Sprintf("roof.%d.x", d.Get("n")))"#), "name | a b"),
        (own(r#"return d.ForceNew(d.Get("a").(string))"#), "name |"),
        (own("return elsewhere.Check(d)"), "name |"),
        (own("return meta.(*Client).Check(d)"), "name |"),
        ("elsewhere.Hook".to_owned(), "name |"),
    ] {
        assert_eq!(with_hook(&hook), marks, "{hook}");
    }
}

#[test]
fn without_an_update_function_every_argument_replaces() {
    let code =
        r#"func barn() *schema.Resource { return &schema.Resource{Schema: fields{"a": elsewhere.Place()}} }"#;
    assert_eq!(Provider::sdk("a", code).marks(), "a | *");
}

#[test]
fn defaults_take_the_type_that_the_dump_gives() {
    let code = r#"func barn() *schema.Resource {
        of := func(value any) *schema.Schema { return &schema.Schema{Optional: true, Default: value} }
        return updatable(fields{
            "digits": of(8), "count": of("3"), "off": of(false), "empty": of(""), "none": of(nil),
            "wait": of((90 * time.Second).String()), "foreign": of(elsewhere.Level), "home": of(os.Getenv("HOME")),
            "token": {Optional: true, DefaultFunc: schema.EnvDefaultFunc("TOKEN", "none")},
        })
    }"#;
    let facts =
        Provider::sdk("digits count:number off:bool empty none wait foreign home token", code).facts();
    assert_eq!(
        facts["defaults"],
        json!({"digits": "8", "count": 3, "off": false, "empty": "", "none": null, "wait": "1m30s"})
    );
}

#[test]
fn a_list_bounds_the_values_under_all_and_not_under_any() {
    let code = r#"var woods = []string{"oak", "pine"}
    func oneOf(values []string) schema.SchemaValidateFunc {
        return func(value any, key string) ([]string, []error) { return validation.StringInSlice(values, false)(value, key) }
    }
    func barn() *schema.Resource {
        of := func(check schema.SchemaValidateFunc) *schema.Schema {
            return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateFunc: check}
        }
        listed := validation.StringInSlice(woods, false)
        return updatable(fields{
            "all": of(validation.All(elsewhere.Check, listed)),
            "any": of(validation.Any(validation.IsUUID, listed)),
            "either": of(validation.Any(listed, validation.StringInSlice([]string{"ash"}, false))),
            "filled": of(validation.StringIsNotEmpty),
            "items": {Type: schema.TypeList, Optional: true, Elem: of(listed)},
            "lenient": {Type: schema.TypeString, Optional: true, ValidateDiagFunc: validation.ToDiagFunc(validation.StringInSlice(woods, true))},
            "not": of(validation.StringNotInSlice(woods, false)),
            "partly": of(validation.StringInSlice(append(elsewhere.Woods(), "ash"), false)),
            "wrapped": of(oneOf(woods)),
        })
    }"#;
    let facts = Provider::sdk("all any either filled items:list lenient not partly wrapped", code).facts();
    let woods = json!(["oak", "pine"]);
    assert_eq!(
        facts["allowed"],
        json!({"all": woods, "either": ["oak", "pine", "ash"], "filled": null, "items": woods, "lenient": woods, "wrapped": woods})
    );
    assert_eq!(facts["any_case"], json!(["lenient"]));
}

#[test]
fn a_deprecated_argument_with_one_rival_has_a_successor() {
    let code = r#"func barn() *schema.Resource {
        return updatable(fields{
            "hue": {Optional: true, Deprecated: "Going away."},
            "roof": {Optional: true, Elem: &schema.Resource{Schema: fields{"paint": {Optional: true, ConflictsWith: []string{"hue"}}}}},
            "size": {Optional: true, Deprecated: fmt.Sprintf("Use %q.", "a"), ConflictsWith: []string{"a", "roof.0.paint"}},
            "a": plain(),
        })
    }"#;
    let facts = Provider::sdk("a hue roof.paint size", code).facts();
    assert_eq!(facts["notices"], json!({"hue": "Going away.", "size": "Use \"a\"."}));
    assert_eq!(facts["successors"], json!({"hue": "roof.paint"}));
}
