//! Evaluating Terraform code takes steps that grow with it, and code that doubles itself ends at a limit that is named.

use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::read::File;
use schemagate_engine::report::{Report, Verdict};
use schemagate_engine::use_cases::{self, SchemaPair};
use serde_json::json;

use crate::load;

const BARN: &str = "variable \"size\" {}\nresource \"farm_barn\" \"x\" { size = var.size }\n";

/// The size of a barn was a string, and is now a number.
fn check(files: &[File], budget: &Budget) -> Report {
    let [old, new] = ["string", "number"].map(|of| {
        let barn = json!({"block": {"attributes": {"size": {"type": of, "optional": true}}}});
        let provider = json!({"resource_schemas": {"farm_barn": barn}});
        load(json!({"provider_schemas": {"example.com/acme/farm": provider}}).to_string(), None)
    });
    use_cases::impact(&SchemaPair::new(old, new).unwrap(), files, &[], &Default::default(), budget).into()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn assert_linear(files: impl Fn(usize) -> Vec<File>) {
    let [few, many] = [100, 1000].map(|count| {
        let budget = Budget::default();
        assert_eq!(check(&files(count), &budget).verdict, Verdict::Compatible);
        budget.steps_spent()
    });
    assert!(many < 15 * few, "{few} steps, and then {many}");
}

#[test]
fn a_large_local_is_evaluated_once() {
    assert_linear(|count| {
        let sizes = lines(count, |index| format!("n{index} = \"{index}\""));
        let barns = lines(count, |index| {
            format!("resource \"farm_barn\" \"n{index}\" {{ size = local.sizes.n{index} }}")
        });
        vec![File::new("main.tf", format!("locals {{\nsizes = {{\n{sizes}}}\n}}\n{barns}"))]
    });
}

#[test]
fn each_call_and_each_unit_costs_the_same() {
    assert_linear(|count| {
        let calls =
            lines(count, |index| format!("module \"n{index}\" {{\nsource = \"./barn\"\nsize = {index}\n}}"));
        let unit = |index| {
            let config = format!("terraform {{ source = \"../barn\" }}\ninputs = {{ size = \"{index}\" }}");
            File::new(format!("n{index}/terragrunt.hcl"), config)
        };
        (0..count).map(unit).chain([File::new("main.tf", calls), File::new("barn/main.tf", BARN)]).collect()
    });
}

#[test]
fn what_doubles_itself_is_undecided_at_a_named_limit() {
    let doubling = |double: &str| {
        let locals = lines(60, |index| {
            format!("n{} = {}", index + 1, double.replace('@', &format!("local.n{index}")))
        });
        let barn = "resource \"farm_barn\" \"x\" { size = jsonencode(local.n60) }";
        vec![File::new("main.tf", format!("locals {{\nn0 = \"1\"\n{locals}}}\n{barn}"))]
    };
    let caller = |depth: usize| {
        let call = |name| format!("module \"n{name}\" {{\nsource = \"../n{}\"\nsize = 1\n}}", depth + 1);
        File::new(format!("n{depth}/main.tf"), lines(2, call))
    };
    let calls = (0..60).map(caller).chain([File::new("n60/main.tf", BARN)]).collect();
    for files in [doubling("[@, @]"), doubling("\"${@}${@}\""), calls] {
        let report = check(&files, &Budget::new(Limits { max_steps: 2_000_000, ..Limits::DEFAULT }));
        assert_eq!(report.verdict, Verdict::Undecided);
        assert!(report.not_checked.iter().any(|gap| gap.contains("not evaluated, because of the limit of")));
    }
}

#[test]
fn long_strings_and_comments_are_no_nesting() {
    let (ruler, encoded) = (format!("# {}\n", "-".repeat(78)).repeat(260), "a+/b".repeat(200_000));
    let code = format!("{ruler}resource \"farm_barn\" \"x\" {{ size = length(\"{encoded}\") }}");
    let budget = Budget::new(Limits { max_steps: 10_000_000, ..Limits::DEFAULT });
    assert_eq!(check(&[File::new("main.tf", code)], &budget).verdict, Verdict::Compatible);
}
