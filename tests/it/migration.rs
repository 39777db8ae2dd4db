//! Rewriting states and code.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, column, example, project, run, schemagate, scratch};

/// A folder with two versions of one resource, and the renames that the new one declares.
struct Upgrade(TempDir);

impl Upgrade {
    fn new(old: Value, new: Value, renamed: Value) -> Self {
        let upgrade = Self(scratch());
        for (name, resource) in [("old", old), ("new", new)] {
            upgrade.write(
                name,
                &json!({"provider_schemas": {"acme/farm": {"resource_schemas": {"farm_barn": resource}}}})
                    .to_string(),
            );
        }
        upgrade.write("facts", &json!({"resources": {"farm_barn": {"renamed": renamed}}}).to_string());
        upgrade
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn migrate(&self, name: &str, content: &str, flags: &[&str]) -> Value {
        self.write(name, content);
        let schemas =
            ["migrate", "--from", "old", "--to", "new", "--to-annotations", "facts", "-o", "json", name];
        run(schemagate().current_dir(&self.0).args(schemas).args(flags)).json()
    }

    /// The instance after migration, and the notes on what is left.
    fn migrate_instance(&self, instance: Value, flags: &[&str]) -> (Value, Vec<String>) {
        let resource = json!({"mode": "managed", "type": "farm_barn", "name": "x", "instances": [instance]});
        let state = json!({"version": 4, "lineage": "l", "serial": 1, "resources": [resource]}).to_string();
        let migration = self.migrate("s.tfstate", &state, flags);
        let content = migration["documents"][0]["content"].as_str().unwrap_or(&state);
        assert!(
            self.migrate("again.tfstate", content, flags)["documents"][0]["edits"] == json!([]),
            "a second run edits more"
        );
        let left = migration["remaining"]["findings"].as_array().unwrap().iter();
        let left = left.map(|finding| {
            format!("{} {}", finding["path"].as_str().unwrap(), finding["locations"][0]["note"])
        });
        (
            serde_json::from_str::<Value>(content).unwrap()["resources"][0]["instances"][0].take(),
            left.collect(),
        )
    }
}

fn block(attributes: Value, blocks: Value) -> Value {
    let attribute = |(name, kind): (&String, &Value)| (name.clone(), json!({"type": kind, "optional": true}));
    let attributes: serde_json::Map<_, _> = attributes.as_object().unwrap().iter().map(attribute).collect();
    json!({"block": {"attributes": attributes, "block_types": blocks}})
}

fn nested(mode: &str, mut block: Value) -> Value {
    block["nesting_mode"] = mode.into();
    block
}

#[test]
fn state_is_made_to_decode_and_secrets_follow() {
    let (none, key) = (json!({}), json!({"key": "string"}));
    let upgrade = Upgrade::new(
        block(
            json!({"token": "string", "flag": "string", "host": "string", "empty": "string"}),
            json!({"lock": nested("list", block(key.clone(), none.clone()))}),
        ),
        block(
            json!({"flag": "bool", "host": ["list", "string"]}),
            json!({"auth": nested("list", block(json!({"secret": "string"}), none.clone())), "lock": nested("single", block(key, none))}),
        ),
        json!({"token": "auth.secret"}),
    );
    let step = |name: &str| json!({"type": "get_attr", "value": name});
    let first = json!({"type": "index", "value": {"value": 0, "type": "number"}});
    let (migrated, left) = upgrade.migrate_instance(
        json!({
            "attributes": {"token": "t", "flag": "", "host": "h", "empty": null, "lock": [{"key": "k"}]},
            "sensitive_attributes": [[step("token")], [step("lock"), first, step("key")], [step("empty")]],
            "private": "cHJpdmF0ZQ==",
        }),
        &[],
    );
    let expected = json!({
        "attributes": {"auth": [{"secret": "t"}], "flag": null, "host": ["h"], "lock": {"key": "k"}},
        "sensitive_attributes": [[step("auth"), first, step("secret")], [step("lock"), step("key")]],
        "private": "cHJpdmF0ZQ==",
    });
    assert_eq!((migrated, left), (expected, vec![]));

    let risky = json!({"attributes": {"token": "t", "auth": [{"secret": "other"}], "empty": "full", "lock": [{}, {}]}});
    let (migrated, left) = upgrade.migrate_instance(risky.clone(), &[]);
    assert_eq!(migrated, risky);
    assert_eq!(
        left,
        [
            r#"empty "dropping it would lose a value, so that has to be allowed""#,
            r#"lock "it has several items, and only one fits""#,
            r#"token "its target holds another value""#,
        ]
    );
    let (migrated, _) = upgrade.migrate_instance(risky, &["--allow-loss"]);
    assert_eq!(migrated["attributes"], json!({"auth": [{"secret": "other"}], "lock": [{}, {}]}));
}

#[test]
fn a_resource_with_a_higher_state_version_is_left_to_its_upgrader() {
    let mut new = block(json!({}), json!({}));
    new["version"] = 1.into();
    let instance = json!({"schema_version": 0, "attributes": {"gone": null}});
    let upgrade = Upgrade::new(block(json!({"gone": "string"}), json!({})), new, json!({}));
    assert_eq!(upgrade.migrate_instance(instance.clone(), &["--allow-loss"]).0, instance);
}

#[test]
fn code_keeps_its_comments_and_layout() {
    let none = json!({});
    let upgrade = Upgrade::new(
        block(
            json!({"script": "string", "title": "string"}),
            json!({"door": nested("list", block(json!({"wide": "number"}), none.clone()))}),
        ),
        block(
            json!({"name": "string"}),
            json!({"gate": nested("list", block(json!({"width": "number"}), none.clone())), "boot": nested("single", block(json!({"script": "string"}), none))}),
        ),
        json!({"title": "name", "door": "gate", "door.wide": "gate.width", "script": "boot.script"}),
    );
    let before = r#"resource "farm_barn" "x" {
  title = "a" # stays

  // Runs once.
  script = <<EOT
  echo
EOT
  dynamic "door" {
    for_each = var.doors
    content {
      wide = door.value
    }
  }
}
output "o" { value = "${farm_barn.x.door[1].wide}, ${farm_barn.x.script}" }
"#;
    let after = r#"resource "farm_barn" "x" {
  name = "a" # stays

  boot {
    // Runs once.
    script = <<EOT
  echo
EOT
  }
  dynamic "gate" {
    iterator = door
    for_each = var.doors
    content {
      width = door.value
    }
  }
}
output "o" { value = "${farm_barn.x.gate[1].width}, ${farm_barn.x.boot.script}" }
"#;
    for newline in ["\n", "\r\n"] {
        let migration = upgrade.migrate("main.tf", &before.replace('\n', newline), &[]);
        assert_eq!(migration["documents"][0]["content"], after.replace('\n', newline));
        assert!(
            migration["documents"][0]["patch"]
                .as_str()
                .unwrap()
                .starts_with("--- a/main.tf\n+++ b/main.tf\n")
        );
        assert_eq!(migration["remaining"]["findings"], json!([]));
    }
    assert_eq!(upgrade.migrate("main.tf", after, &[])["documents"][0]["edits"], json!([]));

    let taken =
        upgrade.migrate("main.tf", "resource \"farm_barn\" \"x\" {\n  title = 1\n  name = 2\n}\n", &[]);
    assert_eq!(
        (&taken["documents"][0]["edits"], column(&taken["remaining"]["findings"], "path")),
        (&json!([]), vec!["title"])
    );
}

#[test]
fn only_the_calls_of_the_module_are_edited_and_each_edit_passes_its_validations() {
    let dir = Upgrade(scratch());
    let short =
        "validation {\n    condition = length(var.name) < 6\n    error_message = \"It is too long.\"\n  }";
    for (version, variable, rule, output) in [("old", "title", "", "key"), ("new", "name", short, "id")] {
        fs::create_dir(dir.0.path().join(version)).unwrap();
        let code = format!(
            "variable \"{variable}\" {{\n  description = \"What is painted above the door.\"\n  {rule}\n}}\n\
             resource \"farm_barn\" \"x\" {{ name = var.{variable} }}\n\
             output \"{output}\" {{ value = farm_barn.x.id }}\n"
        );
        dir.write(&format!("{version}/main.tf"), &code);
    }
    let before = r#"module "a" {
  source  = "acme/barn/farm"
  version = "~> 1.2"
  title   = "north"
}
module "b" {
  source = "git::https://git.example/barn.git?ref=v1.2.0"
  title  = "far too long"
}
module "other" {
  source  = "acme/shed/farm"
  version = "~> 1.2"
  title   = "${module.a.key}${module.other.key}"
}
"#;
    dir.write("main.tf", before);
    let json = json!({"module": {"c": {"source": "acme/barn/farm", "version": "1.2.0", "title": "${module.a.key}"}}});
    dir.write("more.tf.json", &json.to_string());
    let arguments = "migrate main.tf more.tf.json --from old --to new --to-version 2.0.1 -o json \
                     --call acme/barn/farm --call module.b";
    let migration = run(schemagate().current_dir(&dir.0).args(arguments.split_whitespace())).json();

    let after = before
        .replace("\"~> 1.2\"\n  title   = \"north\"", "\"~> 2.0\"\n  name    = \"north\"")
        .replace("v1.2.0", "v2.0.1")
        .replace("module.a.key", "module.a.id");
    let json_after = json.to_string().replace("1.2.0", "2.0.1").replace("title", "name").replace("key", "id");
    assert_eq!(column(&migration["documents"], "content"), [after, json_after]);
    let findings = migration["remaining"]["findings"].as_array().unwrap();
    let left = findings.iter().flat_map(|finding| column(&finding["locations"], "address"));
    assert_eq!(Vec::from_iter(left), ["module.b.name", "module.b.title"], "{migration:#}");
}

#[test]
fn a_config_is_edited_with_its_comments() {
    let upgrade = Upgrade(scratch());
    upgrade.write("old", "properties: {disk_size: {type: integer}, gone: {}}");
    upgrade.write("new", "properties: {disk: {properties: {size: {type: integer}}}}");
    upgrade.write("facts", "root: {renamed: {disk_size: disk.size}}");
    let migration = upgrade.migrate("values.yaml", "gone: 1\ndisk_size: 0x10 # GiB\n", &[]);
    let edit =
        json!({"action": "move", "line": 2, "address": "disk_size", "to": "disk.size", "loses_value": false});
    let content = "gone: 1\ndisk:\n  size: 0x10 # GiB\n";
    assert_eq!(migration["documents"], json!([{"file": "values.yaml", "edits": [edit], "content": content}]));
    assert_eq!(column(&migration["remaining"]["findings"], "path"), ["gone"]);

    let plain = upgrade.migrate("plain.json", r#"{"disk_size":5}"#, &[]);
    assert_eq!(plain["documents"][0]["content"], r#"{"disk":{"size":5}}"#);

    // Its comment would be lost, so the edit is only listed.
    let commented = upgrade.migrate("commented.json", "{ // GiB\n\"disk_size\": 5}", &[]);
    assert_eq!(commented["documents"], json!([{"file": "commented.json", "edits": [edit]}]));
    assert_eq!(column(&commented["remaining"]["findings"], "path"), ["disk_size"]);
}

#[test]
fn the_input_is_replaced_only_on_request_and_every_backup_stays() {
    let dir = scratch();
    let original = example("fork-upgrade/terraform.tfstate").replace("200", "12345678901234567890.10");
    let (state, read) =
        (dir.path().join("s.tfstate"), |name: &str| fs::read_to_string(dir.path().join(name)).unwrap());
    let migrate = |flags: &[&str]| -> Ran {
        let [old, new] = ["1.26.0", "1.28.0"]
            .map(|version| project(&format!("examples/fork-upgrade/orchard-{version}.json")));
        run(schemagate()
            .current_dir(&dir)
            .args(["migrate", "s.tfstate", "--from"])
            .arg(old)
            .arg("--to")
            .arg(new)
            .args(flags))
    };
    fs::write(&state, &original).unwrap();
    fs::set_permissions(&state, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(
        (migrate(&[]).code, migrate(&["--out", "copy"]).code, read("s.tfstate")),
        (0, 0, original.clone())
    );
    migrate(&["--out", "copy"]).assert_could_not_check("cannot write copy");

    for _ in 0..2 {
        assert_eq!((migrate(&["--write"]).code, read("s.tfstate")), (0, read("copy")));
    }
    for kept in [
        "\"serial\": 8,",
        "\"size\": 12345678901234567890.10,",
        "00000000cafe",
        "registry.terraform.io/demo-fork/orchard",
    ] {
        assert!(read("copy").contains(kept), "{kept}: {}", read("copy"));
    }
    fs::write(&state, original.replace("shop", "mall")).unwrap();
    migrate(&["--write"]);
    assert_eq!(read("s.tfstate.before-migration"), original);
    assert!(
        read("s.tfstate.before-migration-2").contains("mall") && fs::read_dir(&dir).unwrap().count() == 4
    );
    for path in fs::read_dir(&dir).unwrap().map(|entry| entry.unwrap().path()) {
        let mode = if path == state { 0o640 } else { 0o600 };
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode, "{path:?}");
    }
}
