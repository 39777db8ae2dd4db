use super::{check, report};

#[test]
fn only_the_calls_that_are_bumped_are_checked() {
    check(
        r#"
--- main.tf
module "red" {
  source  = "acme/modules/farm"
  version = "«1.0.0→2.0.0»"
  hay     = 2
}
module "blue" {
  source  = "acme/modules/farm"
  version = "1.0.0"
  hay     = 2
}
--- outputs.tf
output "blue" { value = module.blue.hay }
output "red" { value = module.red.hay }"#,
        &["acme/modules/farm 1.0.0 2.0.0 in main.tf:3: breaking main.tf:4 outputs.tf:2"],
    );
}

#[test]
fn a_version_is_a_range_a_ref_or_a_part_of_the_address() {
    for (source, bump) in [
        (
            r#""acme/modules/farm"«
  version = "~> 1.0"→
  version = "~> 2.0"»"#,
            "acme/modules/farm 1.3.1 2.2.0 in net/main.tf:4",
        ),
        (
            r#""github.com/acme/modules//barn?ref=«v1.0.0→v2.0.0»""#,
            "git::https://github.com/acme/modules.git//barn v1.0.0 v2.0.0 in net/main.tf:3",
        ),
        (
            r#""https://files.example/modules/barn-«1.0.0→2.0.0».zip""#,
            "https://files.example/modules/barn-2.0.0.zip 1.0.0 2.0.0 in net/main.tf:3",
        ),
    ] {
        let root = "\n--- main.tf\nmodule \"net\" { source = \"./net\" }";
        let child = format!("\n--- net/main.tf\nmodule \"red\" {{\n  hay = 2\n  source = {source}\n}}");
        check(&format!("{root}{child}"), &[&format!("{bump}: breaking net/main.tf:2")]);
    }
}

#[test]
fn a_source_that_cannot_be_fetched_never_passes() {
    let bucket =
        "\n--- main.tf\nmodule \"red\" { source = \"s3::https://s3.example/barn-«1.0.0→2.0.0».zip\" }";
    let bumps = report(bucket).bumps.unwrap();
    let reason = "its source cannot be used: sources of the kind `s3` cannot be fetched";
    assert_eq!((&*bumps[0].to, bumps[0].reason.as_deref()), ("2.0.0", Some(reason)));
}
