use super::{check, definition};

fn barn(file: &str) -> String {
    format!(
        "\n--- {file}\napiVersion: farm.example/v1\nkind: Barn\nmetadata: {{name: red}}\nspec: {{hay: x}}"
    )
}

fn provider(file: &str, tag: &str) -> String {
    format!(
        "\n--- {file}\napiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata: {{name: farm}}\nspec: {{package: 'acme/provider-farm:{tag}'}}"
    )
}

#[test]
fn a_package_is_held_against_the_manifests_of_its_own_cluster() {
    let providers = provider("live/farm.yaml", "v1.0.0") + &provider("test/farm.yaml", "«v1.0.0→v2.0.0»");
    let strangers = "\n--- test/silo.yaml\napiVersion: farm.example/v1\nkind: Silo\n--- test/broken.yaml\napiVersion: v1\nkind: [";
    check(
        &(providers
            + &barn("live/barn.yaml")
            + &barn("test/barn.yaml")
            + &barn("shared/barn.yaml")
            + strangers),
        &[
            "oci://xpkg.upbound.io/acme/provider-farm v1.0.0 v2.0.0 in test/farm.yaml:4: breaking shared/barn.yaml:4 test/barn.yaml:4",
        ],
    );
}

#[test]
fn a_configuration_depends_on_ranges() {
    let package = "
--- crossplane.yaml
apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
spec:
  dependsOn:
    - provider: reg.example/provider-farm
      version: «^v1.0.0→~v2.0.0»";
    check(
        &(barn("barn.yaml") + package),
        &["oci://reg.example/provider-farm 1.3.1 2.0.1 in crossplane.yaml:6: breaking barn.yaml:4"],
    );
}

#[test]
fn remote_resources_name_their_version_in_their_address() {
    let kustomization = "
--- kustomization.yaml
resources:
  - barn.yaml
  - https://forge.example/acme/farm/releases/download/«v1.0.0→v2.0.0»/crds.yaml
  - https://forge.example/acme/mill//config/crd?ref=«v1.0.0→v1.1.0»";
    check(
        &(barn("barn.yaml") + kustomization),
        &[
            "https://forge.example/acme/farm/releases/download/v2.0.0/crds.yaml v1.0.0 v2.0.0 in kustomization.yaml:3: breaking barn.yaml:4",
            "git::https://forge.example/acme/mill//config/crd v1.0.0 v1.1.0 in kustomization.yaml:4: compatible",
        ],
    );
}

#[test]
fn definitions_may_be_kept_in_the_repository() {
    let [old, new] = [("hay", "v1"), ("straw", "v2")].map(|(key, label)| {
        let mut definition = definition(key);
        definition["metadata"]["labels"] = serde_json::json!({"app.kubernetes.io/version": label});
        format!("{definition:#}")
    });
    check(
        &(barn("barn.yaml") + &format!("\n--- crds/barn.json\n«{old}→{new}»")),
        &["crds/ v1 v2 in crds/barn.json:3: breaking barn.yaml:4"],
    );
    check(&(barn("barn.yaml") + &format!("\n--- «crds→vendor»/barn.json\n{old}")), &[]);
}

#[test]
fn flux_and_argo_deploy_folders_whose_names_say_that_they_hold_definitions() {
    let flux = "
--- sources.yaml
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: farm}
spec: {url: 'https://forge.example/acme/farm', ref: {tag: «v1.0.0→v2.0.0»}}
--- deploy.yaml
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: farm}
spec: {sourceRef: {kind: GitRepository, name: farm}, path: ./config/crd}";
    check(
        &(barn("barn.yaml") + flux),
        &[
            "git::https://forge.example/acme/farm//config/crd v1.0.0 v2.0.0 in sources.yaml:4: breaking barn.yaml:4",
        ],
    );
    check(&(barn("barn.yaml") + &flux.replace("config/crd", "apps")), &[]);

    let argo = "
--- deploy.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: farm}
spec:
  source: {repoURL: 'https://forge.example/acme/farm', path: crds, targetRevision: «v1.0.0→v2.0.0»}";
    check(
        &(barn("barn.yaml") + argo),
        &["git::https://forge.example/acme/farm//crds v1.0.0 v2.0.0 in deploy.yaml:5: breaking barn.yaml:4"],
    );
}
