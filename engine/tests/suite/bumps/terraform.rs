use super::{check, judge, report, request};

pub fn root(dir: &str, constraint: &str, key: &str) -> String {
    format!(
        r#"
--- {dir}/main.tf
terraform {{
  required_providers {{ farm = {{ source = "acme/farm", version = "{constraint}" }} }}
}}
resource "farm_barn" "red" {{ {key} = "x" }}"#
    )
}

pub fn lock(dir: &str, version: &str) -> String {
    format!(
        "\n--- {dir}/.terraform.lock.hcl\nprovider \"registry.terraform.io/acme/farm\" {{ version = \"{version}\" }}"
    )
}

#[test]
fn a_lock_file_counts_before_a_constraint() {
    let roots = root("a", ">= 1", "hay")
        + &lock("a", "«1.0.0→2.0.0»")
        + &root("b", "«>= 0.9→>= 1»", "hay")
        + &lock("b", "1.0.0");
    check(&roots, &["acme/farm 1.0.0 2.0.0 in a/.terraform.lock.hcl:1: breaking a/main.tf:4"]);
}

#[test]
fn a_constraint_counts_where_no_lock_file_meets_it() {
    let bumped = root("a", "«~> 1.0→~> 2.0»", "hay");
    check(&bumped, &["acme/farm 1.3.1 2.2.0 in a/main.tf:2: breaking a/main.tf:4"]);
    check(&(bumped + &lock("a", "1.0.0")), &["acme/farm 1.0.0 2.2.0 in a/main.tf:2: breaking a/main.tf:4"]);
    check(&root("a", "«>= 1→>= 2»", "straw"), &["acme/farm 3.0.0 3.0.0 in a/main.tf:2: compatible"]);
}

#[test]
fn to_lock_or_to_change_the_public_registry_is_no_bump() {
    check(&(root("a", "~> 1.0", "hay") + &format!("«→{}»", lock("a", "1.1.0"))), &[]);
    check(
        &(root("a", "~> 1.0", "hay")
            + &lock("a", "1.1.0").replace("terraform.io", "«terraform.io→opentofu.org»")),
        &[],
    );
}

#[test]
fn a_source_that_the_base_did_not_use_is_a_strangers() {
    let forked = (root("a", ">= 1", "hay") + &lock("a", "1.0.0")).replace("acme/", "«acme→other»/");
    let (_, loaded) = judge(request(&forked));
    assert_eq!(loaded, ["acme/farm@1.0.0", "other/farm@1.0.0?"]);
}

#[test]
fn a_lock_file_that_cannot_be_read_never_passes() {
    for version in ["«1.0.0→\n»", "«\n→1.0.0»"] {
        assert!(report(&(root("a", ">= 1", "hay") + &lock("a", version))).could_not_check(), "{version}");
    }
    assert!(!report(&(root("a", ">= 1", "«hay→straw»") + "\n--- fixtures/broken.tf\n{")).could_not_check());
}

#[test]
fn a_terragrunt_unit_locks_the_providers_of_its_module() {
    let unit = "\n--- live/terragrunt.hcl\nterraform { source = \"../modules/barn\" }";
    check(
        &(root("modules/barn", ">= 1", "hay") + unit + &lock("live", "«1.0.0→2.0.0»")),
        &["acme/farm 1.0.0 2.0.0 in live/.terraform.lock.hcl:1: breaking modules/barn/main.tf:4"],
    );
}
