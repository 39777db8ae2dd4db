use schemagate_engine::report::{BumpVerdict, Verdict};

use super::terraform::{lock, root};
use super::{PullRequest, judge, lines, report, request, revisions};

fn highest_safe(versions: &str, key: &str) -> (Option<String>, usize) {
    let (report, loaded) = judge(request(&(root("a", ">= 1", key) + &lock("a", versions))));
    (report.bumps.unwrap().remove(0).highest_safe, loaded.len())
}

#[test]
fn the_highest_safe_version_takes_few_fetches() {
    assert_eq!(highest_safe("«1.0.0→2.2.0»", "hay"), (Some("1.3.1".to_owned()), 4));
    assert_eq!(highest_safe("«1.3.1→2.2.0»", "hay"), (Some("1.3.1".to_owned()), 3));
    assert_eq!(highest_safe("«1.0.0→1.0.1»", "hay"), (Some("1.3.1".to_owned()), 6));
    assert_eq!(highest_safe("«1.0.0→2.0.0»", "«hay→straw»"), (Some("3.0.0".to_owned()), 3));
    assert_eq!(highest_safe("«2.0.0→1.0.0»", "«straw→hay»"), (Some("1.0.0".to_owned()), 2));
}

#[test]
fn values_that_are_half_mended_fit_no_version_between() {
    let chart = "
--- kustomization.yaml
helmCharts: [{name: barn, repo: 'https://charts.example', version: «1.0.0→2.0.0», valuesInline: {hay: x«→, straw: x»}}]";
    assert_eq!(report(chart).bumps.unwrap()[0].highest_safe, None);
}

#[test]
fn a_bump_that_cannot_be_checked_does_not_stop_the_others() {
    let report = report(
        &(root("a", ">= 1", "hay")
            + &lock("a", "«1.0.0→1.1.0»")
            + &root("b", ">= 1", "hay")
            + &lock("b", "«1.0.0→9.9.9»")),
    );
    let bumps = report.bumps.as_ref().unwrap();
    assert_eq!([bumps[0].verdict, bumps[1].verdict], [BumpVerdict::Unchecked, BumpVerdict::Compatible]);
    assert_eq!(bumps[0].reason.as_deref(), Some("there is no such version"));
    assert_eq!((report.verdict, report.could_not_check()), (Verdict::Undecided, true));
}

#[test]
fn bumps_that_nothing_uses_pass_only_beside_one_that_was_checked() {
    let unused = "\n--- b/main.tf\nlocals {}".to_owned() + &lock("b", "«1.0.0→2.0.0»");
    assert!(report(&unused).could_not_check());
    assert!(!report(&(unused + &root("a", ">= 1", "hay") + &lock("a", "«1.0.0→1.1.0»"))).could_not_check());
}

#[test]
fn what_the_base_bumped_in_the_meantime_is_no_bump() {
    let tree = |a, b| root("a", ">= 1", "hay") + &lock("a", a) + &root("b", ">= 1", "hay") + &lock("b", b);
    let [fork, _] = revisions(&tree("1.0.0", "1.0.0"));
    let (report, _) =
        judge(PullRequest { fork: Some(fork), ..request(&tree("«1.2.0→1.0.0»", "«1.0.0→1.1.0»")) });
    assert_eq!(lines(&report), ["acme/farm 1.0.0 1.1.0 in b/.terraform.lock.hcl:1: compatible"]);
}

#[test]
fn only_the_bumps_within_the_folder_count() {
    let tree = root("a", ">= 1", "hay") + &lock("a", "«1.0.0→2.0.0»");
    let (report, _) = judge(PullRequest { folder: "b/".to_owned(), ..request(&tree) });
    assert!(report.bumps.unwrap().is_empty() && report.not_checked[0].starts_with("No bump found"));
}
