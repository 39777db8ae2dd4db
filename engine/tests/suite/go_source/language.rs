//! A schema is the result of a small program.

use super::Provider;

/// `body` is that of `barn()`, and leaves the attributes `a` and `b` in `all`.
fn marks(body: &str, more: &str) -> String {
    Provider::sdk(
        "a b",
        &format!("func barn() *schema.Resource {{\n{body}\nreturn updatable(all)\n}}\n{more}"),
    )
    .marks()
}

#[test]
fn statements_take_effect_in_order() {
    for body in [
        r#"all := fields{"a": plain(), "b": plain()}; all["a"].ForceNew = true"#,
        r#"all := fields{"a": plain(), "b": plain()}; for key, value := range (fields{"a": fixed()}) { all[key] = value }"#,
        r#"all := fields{"a": plain(), "c": plain()}; maps.Copy(all, fields{"a": fixed(), "b": plain()}); delete(all, "c")"#,
        r#"all := fields{}; for i, key := range []string{"a", "b"} { all[key] = &schema.Schema{ForceNew: i == 0} }"#,
        r#"one := plain(); other := *one; all := fields{"a": one, "b": &other}; one.ForceNew = true"#,
        r#"all := fields{"a": fixed(), "b": plain()}; if os.Getenv("NEXT") == "true" { all["b"].ForceNew = true }"#,
        r#"all := fields{"b": plain()}; switch len(all) { case 0: all["a"] = plain(); default: all["a"] = fixed() }"#,
    ] {
        assert_eq!(marks(body, ""), "a | *", "{body}");
    }
}

#[test]
fn methods_interfaces_generics_and_init_are_followed() {
    let more = r#"type part interface{ key() string }
    type base struct{ name string }
    func (b base) key() string { return b.name }
    type wall struct{ base }
    func (*wall) isFixed() {}
    var parts []part
    func init() { parts = append(parts, &wall{base{"a"}}, base{name: "b"}) }
    func each[T any](items []T, visit func(T)) { for _, item := range items { visit(item) } }"#;
    let body = r#"all := fields{}
    each(parts, func(one part) {
        _, isFixed := one.(interface{ isFixed() })
        all[one.key()] = &schema.Schema{ForceNew: isFixed}
    })"#;
    assert_eq!(marks(body, more), "a | *");
}

#[test]
fn a_type_parameter_takes_the_type_of_its_argument() {
    let more = "func isZero[T comparable](value T) bool { var zero T; return value == zero }";
    let body = r#"all := fields{"a": {ForceNew: isZero("")}, "b": {ForceNew: isZero(plain())}}"#;
    assert_eq!(marks(body, more), "a | *");
}

#[test]
fn an_operation_that_is_never_called_need_not_be_readable() {
    let body =
        r#"all := fields{"a": fixed(), "b": {StateFunc: func(any) struct{ x int } { goto end; [ = ] }}}"#;
    assert_eq!(marks(body, ""), "a | *");
}

#[test]
fn what_may_or_may_not_happen_is_unknown() {
    for (change, expected) in [
        (r#"if elsewhere.IsOn() { all["b"].ForceNew = true }"#, "a |"),
        (r#"if elsewhere.IsOn() { all["b"] = fixed() }"#, "a |"),
        (r#"if elsewhere.IsOn() { all["b"].Sensitive = true }"#, "a | *"),
        (r#"elsewhere.Adjust(all["b"])"#, "a |"),
        (r#"all[elsewhere.Key] = fixed()"#, "|"),
        (r#"for _, key := range elsewhere.Keys() { all[key].ForceNew = true }"#, "|"),
        ("elsewhere.Adjust(all)", "|"),
        ("garbled(all)", "|"),
    ] {
        let body = format!(r#"all := fields{{"a": fixed(), "b": plain()}}; {change}"#);
        assert_eq!(marks(&body, "func garbled(all fields) { all[ = ] }"), expected, "{change}");
    }
}

#[test]
fn helpers_come_from_other_packages_and_from_vendor() {
    let code = r#"func barn() *schema.Resource { return updatable(fields{common.Key: common.Name(true), "place": elsewhere.Place()}) }"#;
    let package = |name: &str, code: &str| {
        format!(
            "package {name}\nimport sdk \"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema\"\n{code}"
        )
    };
    let name = "const Key = \"na\" + \"me\"\ntype Schema = sdk.Schema\nfunc Name(fixed bool) *Schema { return &Schema{ForceNew: fixed} }";
    let provider = Provider::sdk("name place", code)
        .with("internal/common/name.go", &package("common", name))
        .with("internal/common/name_test.go", &package("common", "func Name(bool) *Schema { return nil }"))
        .with(
            "internal/common/tool.go",
            &format!("//go:build tools\n\n{}", package("common", "const Key = 1")),
        );
    assert_eq!(provider.marks(), "name |");
    let place = package("elsewhere", "func Place() *sdk.Schema { return &sdk.Schema{ForceNew: true} }");
    assert_eq!(provider.with("vendor/example.org/elsewhere/place.go", &place).marks(), "name place | *");
}

#[test]
fn an_old_schema_with_the_same_keys_is_passed_over() {
    let code = r#"func barnV0() *schema.Resource { return updatable(fields{"a": fixed()}) }
    func barn() *schema.Resource {
        barn := updatable(fields{"a": plain()})
        barn.StateUpgraders = []schema.StateUpgrader{{Type: barnV0().CoreConfigSchema().ImpliedType()}}
        return barn
    }"#;
    assert_eq!(Provider::sdk("a", code).marks(), "| *");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let mut provider =
        Provider::sdk("a", "func barn() *schema.Resource {\nreturn updatable(fields{\"a\": fixed()})\n}");
    for file in &mut provider.files {
        file.bytes = format!("\u{feff}{}", String::from_utf8_lossy(&file.bytes).replace('\n', "\r\n")).into();
    }
    assert_eq!(provider.marks(), "a | *");
}
