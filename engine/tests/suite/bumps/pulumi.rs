use super::check;

const PROJECT: &str = "\n--- app/Pulumi.yaml\nname: app\nruntime: any";

#[test]
fn each_language_names_its_providers() {
    for (file, content) in [
        (
            "package.json",
            r#"{"dependencies": {"@pulumi/pulumi": "«3.0.0→3.1.0»", "@pulumi/farm": "«1.0.0→2.0.0»"}}"#,
        ),
        ("package-lock.json", r#"{"packages": {"node_modules/@pulumi/farm": {"version": "«1.0.0→2.0.0»"}}}"#),
        ("pnpm-lock.yaml", "  '@pulumi/farm@«1.0.0→2.0.0»(typescript@5.0.0)': {}"),
        ("bun.lock", r#""@pulumi/farm": ["@pulumi/farm@«1.0.0→2.0.0»", ""]"#),
        ("requirements.txt", "pulumi_farm==«1.0.0→2.0.0» # the barn"),
        ("pyproject.toml", r#"dependencies = ["pulumi>=3", "pulumi-farm<«1.0.1→2.0.1»"]"#),
        ("pyproject.toml", r#"pulumi-farm = { version = "«1.0.0→2.0.0»" }"#),
        (
            "go.mod",
            "require github.com/pulumi/pulumi-farm/«sdk v1.0.0→sdk/v2 v2.0.0»\nrequire github.com/pulumi/pulumi-mill/sdk v«1.0.0→1.1.0» // indirect",
        ),
        ("App.csproj", r#"<PackageReference Include="Pulumi.Farm" Version="«1.0.0→2.0.0»" />"#),
        (
            "pom.xml",
            "<groupId>com.pulumi</groupId><artifactId>farm</artifactId><version>«1.0.0→2.0.0»</version>",
        ),
        ("build.gradle", "implementation 'com.pulumi:farm:«1.0.0→2.0.0»'"),
    ] {
        let expected = format!("pulumi:farm 1.0.0 2.0.0 in app/{file}:1: unused");
        check(&format!("{PROJECT}\n--- app/{file}\n{content}"), &[&expected]);
    }
}

#[test]
fn a_lock_file_speaks_only_for_what_a_manifest_asks_for() {
    let files = r#"
--- app/package.json
{"dependencies": {"@pulumi/farm": ">=1"}}
--- yarn.lock
"@pulumi/farm@>=1":
  version "«1.0.0→1.1.0»"
"@pulumi/mill@^1":
  version "«1.0.0→1.1.0»"
--- tools/pyproject.toml
dependencies = ["pulumi-farm>=1"]
--- tools/uv.lock
name = "pulumi-farm"
version = "«1.1.0→1.2.0»""#;
    check(
        &format!("{PROJECT}{files}"),
        &[
            "pulumi:farm 1.0.0 1.1.0 in yarn.lock:2: unused",
            "pulumi:farm 1.1.0 1.2.0 in tools/uv.lock:2: unused",
        ],
    );
}

#[test]
fn a_program_in_yaml_is_read() {
    check(
        "
--- Pulumi.yaml
name: app
runtime: yaml
packages:
  farm: farm@«1.0.0→2.0.0»
resources:
  red:
    type: farm:storage:Barn
    properties:
      haySize: x",
        &["pulumi:farm 1.0.0 2.0.0 in Pulumi.yaml:4: breaking Pulumi.yaml:9"],
    );
}

#[test]
fn another_program_is_searched_for_names() {
    let program = |argument: &str| {
        format!(
            "{PROJECT}\n--- app/requirements.txt\npulumi-farm==«1.0.0→2.0.0»\n--- app/__main__.py\nimport pulumi_farm as farm\nfarm.storage.Barn('red',\n    {argument}='x')"
        )
    };
    check(
        &program("hay_size"),
        &["pulumi:farm 1.0.0 2.0.0 in app/requirements.txt:1: undecided app/__main__.py:3"],
    );
    check(&program("«hay→straw»_size"), &["pulumi:farm 1.0.0 2.0.0 in app/requirements.txt:1: compatible"]);
}
