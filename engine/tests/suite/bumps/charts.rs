use super::{check, report};

const REPOSITORY: &str = "
--- sources/farm.yaml
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: farm}
spec: {url: 'https://charts.example'}";

fn release(file: &str, version: &str, rest: &str) -> String {
    format!(
        "
--- {file}
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: barn}}
spec:
  chart: {{spec: {{chart: barn, version: '{version}', sourceRef: {{kind: HelmRepository, name: farm}}}}}}
  {rest}"
    )
}

#[test]
fn only_the_releases_that_are_bumped_are_checked() {
    let hay = "values: {hay: x}";
    let releases = release("a.yaml", "«1.0.0→2.0.0»", hay)
        + &release("b.yaml", "1.0.0", hay)
        + &release("c.yaml", "«1.0.0→2.0.0»", hay);
    check(
        &(releases + REPOSITORY),
        &["https://charts.example/barn 1.0.0 2.0.0 in a.yaml:5 c.yaml:5: breaking a.yaml:6 c.yaml:6"],
    );
}

#[test]
fn a_release_that_moves_is_still_the_same() {
    check(&(release("«a→b».yaml", "1.0.0", "values: {hay: x}") + REPOSITORY), &[]);
    check(
        &(release("«a→b».yaml", "«1.x→2.0.x»", "values: {hay: x}") + REPOSITORY),
        &["https://charts.example/barn 1.3.1 2.0.1 in b.yaml:5: breaking b.yaml:6"],
    );
}

#[test]
fn a_release_without_its_repository_is_named() {
    let report = report(&release("a.yaml", "«1.0.0→2.0.0»", "values: {}"));
    let reason = report.unchecked_bumps().next().unwrap().reason.as_deref();
    assert_eq!(reason, Some("the HelmRepository `farm` that it refers to is not in the repository"));
}

#[test]
fn an_overlay_may_bump_what_its_base_sets() {
    let overlays = "
--- base/kustomization.yaml
resources: [release.yaml]
--- test/kustomization.yaml
resources: [../base]
--- live/kustomization.yaml
resources: [../base]
«→patches:
  - target: {kind: HelmRelease}
    patch: |
      - {op: replace, path: /spec/chart/spec/version, value: 2.0.0}»";
    check(
        &(release("base/release.yaml", "1.0.0", "values: {hay: x}") + overlays + REPOSITORY),
        &[
            "https://charts.example/barn 1.0.0 2.0.0 in live/kustomization.yaml:5: breaking base/release.yaml:6",
        ],
    );
}

#[test]
fn a_base_may_bump_what_a_patch_or_a_generated_map_sets() {
    let others = "
--- base/kustomization.yaml
resources: [release.yaml]
configMapGenerator: [{name: own, files: [values.yaml=helm/barn.yaml]}]
--- base/helm/barn.yaml
hay: x
--- live/patch.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: barn}
spec: {values: {hay: y}}";
    check(
        &(release("base/release.yaml", "«1.0.0→2.0.0»", "valuesFrom: [{kind: ConfigMap, name: own}]")
            + others
            + REPOSITORY),
        &[
            "https://charts.example/barn 1.0.0 2.0.0 in base/release.yaml:5: breaking base/helm/barn.yaml:1 live/patch.yaml:4",
        ],
    );
}

#[test]
fn a_release_takes_the_nearest_registry_of_its_name() {
    let cluster = |name: &str, tag: &str| {
        format!(
            "
--- {name}/sources/barn.yaml
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {{name: barn}}
spec: {{url: 'oci://reg.example/shed', ref: {{tag: {tag}}}}}
--- {name}/apps/barn.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: barn}}
spec: {{chartRef: {{kind: OCIRepository, name: barn}}, values: {{hay: x}}}}"
        )
    };
    check(
        &(cluster("live", "1.0.0") + &cluster("test", "«1.0.0→2.0.0»")),
        &["oci://reg.example/shed 1.0.0 2.0.0 in test/sources/barn.yaml:4: breaking test/apps/barn.yaml:4"],
    );
}

#[test]
fn an_umbrella_chart_goes_by_its_lock_file() {
    check(
        "
--- site/Chart.yaml
dependencies:
  - {name: barn, alias: shed, version: '>=1.0.0', repository: 'oci://reg.example/charts'}
  - {name: own, version: «1.0.0→2.0.0», repository: 'file://../own'}
--- site/Chart.lock
dependencies:
  - {name: barn, version: «1.1.0→2.0.0»}
--- site/values.yaml
hay: x
shed:
  hay: x",
        &["oci://reg.example/charts/barn 1.1.0 2.0.0 in site/Chart.lock:2: breaking site/values.yaml:3"],
    );
}

#[test]
fn applications_are_found_in_templates_and_in_sets() {
    check(
        "
--- apps/templates/barn.yaml
{{- if .Values.barn }}
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ .Release.Name }}-barn
spec:
  sources:
    - repoURL: reg.example/charts
      chart: barn
      targetRevision: «1.0.0→2.0.0»
      helm: {valueFiles: [$own/values/barn.yaml]}
{{- end }}
--- values/barn.yaml
hay: x
--- set.yaml
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: barns}
spec:
  generators:
    - list:
        elements:
          - {site: test, version: 2.0.0}
          - {site: live, version: «1.0.0→2.0.0»}
  template:
    metadata: {name: '{{.site}}'}
    spec:
      source:
        repoURL: https://charts.example
        chart: barn
        targetRevision: '{{ .version }}'
        helm: {valueFiles: ['$own/values/{{.site}}.yaml']}
--- values/test.yaml
hay: x
--- values/live.yaml
hay: x",
        &[
            "https://charts.example/barn 1.0.0 2.0.0 in set.yaml:9: breaking values/live.yaml:1",
            "oci://reg.example/charts/barn 1.0.0 2.0.0 in apps/templates/barn.yaml:10: breaking values/barn.yaml:1",
        ],
    );
}

#[test]
fn kustomize_inflates_charts() {
    check(
        "
--- kustomization.yaml
helmCharts:
  - name: barn
    repo: https://charts.example
    version: «1.0.0→2.0.0»
    valuesInline: {hay: x}",
        &["https://charts.example/barn 1.0.0 2.0.0 in kustomization.yaml:4: breaking kustomization.yaml:5"],
    );
}

#[test]
fn a_helmfile_is_read_around_its_actions() {
    check(
        "
--- helmfile.yaml.gotmpl
bases: [common.yaml]
releases:
{{- if .Values.barn }}
  - name: shed
    namespace: {{ .Namespace }}
    chart: farm/barn
    version: «1.0.0→2.0.0»
    inherit: [{template: usual}]
  - {name: loft, chart: farm/barn, version: «1.0.0→2.0.0», set: [{name: hay, value: x}]}
{{- end }}
  - {name: unused, chart: farm/barn, version: «1.0.0→2.1.0», installed: false}
  - {name: own, chart: ./own, version: «1.0.0→2.1.0»}
--- common.yaml
repositories: [{name: farm, url: reg.example/charts, oci: true}]
templates:
  usual:
    values: ['values/{{ .Release.Name }}.yaml']
--- values/shed.yaml
hay: x",
        &[
            "oci://reg.example/charts/barn 1.0.0 2.0.0 in helmfile.yaml.gotmpl:7 helmfile.yaml.gotmpl:9: breaking helmfile.yaml.gotmpl:9 values/shed.yaml:1",
        ],
    );
}

#[test]
fn terraform_installs_charts() {
    check(
        r#"
--- live/main.tf
resource "helm_release" "barn" {
  repository = "https://charts.example"
  chart      = "barn"
  version    = "«1.0.0→2.0.0»"
  values = [
    templatefile("${path.module}/barn.tftpl", {}),
    yamlencode({
      hay = var.hay
    }),
    <<-YAML
      size: ${var.size}
      hay: x
    YAML
  ]
  set {
    name  = "hay"
    value = "x"
  }
}
--- live/barn.tftpl
%{ if large }
hay: ${hay}
%{ endif }"#,
        &[
            "https://charts.example/barn 1.0.0 2.0.0 in live/main.tf:4: breaking live/barn.tftpl:2 live/main.tf:8 live/main.tf:12 live/main.tf:15",
        ],
    );
}

#[test]
fn a_computed_version_is_not_passed_over_in_silence() {
    let settings = "\n--- settings.yaml\nBARN: «1.0.0→2.0.0»";
    let unseen = report(&(release("a.yaml", "${BARN}", "values: {}") + REPOSITORY + settings));
    assert!(
        unseen.not_checked.iter().any(|limit| limit.contains("variable") && limit.ends_with("barn.")),
        "{unseen:#?}"
    );
    check(
        &(release("a.yaml", "${BARN:=«1.0.0→2.0.0»}", "values: {}") + REPOSITORY),
        &["barn ${BARN:=1.0.0} ${BARN:=2.0.0} in a.yaml:5: unchecked"],
    );
}

#[test]
fn terraform_may_take_the_version_from_a_variable() {
    let code = r#"
--- main.tf
variable "barn" { default = "«1.0.0→2.0.0»" }
resource "helm_release" "barn" {
  repository = "https://charts.example"
  chart      = "barn"
  version    = var.barn
  values     = ["hay: x"]
}"#;
    check(code, &["https://charts.example/barn 1.0.0 2.0.0 in main.tf:5: breaking main.tf:6"]);
    check(&format!("{code}\n--- terraform.tfvars\nbarn = \"1.1.0\""), &[]);
}

#[test]
fn a_chart_that_moves_within_its_branch_is_not_bumped() {
    let application = "
--- barn.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: barn}
spec:
  source: {repoURL: 'https://forge.example/own', path: «apps→charts»/barn, targetRevision: HEAD, helm: {}}";
    check(application, &[]);
}
