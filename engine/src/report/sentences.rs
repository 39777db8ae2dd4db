//! Puts typed changes into words. Nothing before this point holds a finished sentence.

use std::collections::BTreeSet;

use crate::changes::{CallSite, Cause, Change, Occurrence, Standing};
use crate::model::{EntityKind, Evidence, Hop, NotChecked};
use crate::rules::{NOTHING_TO_DO, Opening, Wording};

/// A change's wording, with all that is known of it beyond its rule.
pub fn wording(change: &Change) -> Wording {
    let mut wording = own_wording(change);
    if change.standing == Standing::Mended {
        let before = format!("in the old version, it {}", wording.predicate);
        return Wording::new("no longer has this fault").because(before).fix(NOTHING_TO_DO);
    }
    // An echo that tells of the same thing may know of other consequences.
    for echo in change.echoes.iter().map(own_wording) {
        for clause in echo.because {
            if echo.predicate == wording.predicate && !wording.because.contains(&clause) {
                wording.because.push(clause);
            }
        }
    }
    wording.because.extend(change.on_platform.map(str::to_owned));
    wording.because_if(change.standing == Standing::Persisting, "the old version has this fault too")
}

fn own_wording(change: &Change) -> Wording {
    let mut wording = change.detail.wording();
    match change.standing {
        Standing::Unproven | Standing::CutShort(_) => {
            wording.predicate += ", and it is undecided whether that refuses anything valid";
            if let Standing::CutShort(limit) = change.standing {
                wording = wording.because(format!("the search ended at {limit}"));
            }
            wording.fix("Review it by hand: no document was found that shows a break, and no proof that there is none.")
        }
        Standing::Moot => wording.because("no document satisfies the old version, so none is lost"),
        Standing::Plain | Standing::Persisting | Standing::Mended => wording,
    }
}

pub fn message(cause: &Cause, wording: &Wording) -> String {
    let opening = match wording.opening {
        Opening::Nothing => String::new(),
        _ if cause.is_about_output() => format!("The output `{}` ", cause.path),
        _ if !cause.path.is_empty() => format!("`{}` ", cause.path),
        Opening::PlaceInDocument if cause.entity.kind == EntityKind::Root => "The document ".to_owned(),
        Opening::Place | Opening::PlaceInDocument => format!("This {} ", cause.entity.kind.noun()),
    };
    match &wording.brief {
        Some(brief) if cause.is_brief => format!("{opening}{brief}."),
        _ => opening + &statement(wording),
    }
}

fn statement(wording: &Wording) -> String {
    let mut text = wording.predicate.clone();
    if !wording.because.is_empty() {
        text = format!("{text}: {}", wording.because.join("; "));
    }
    match &wording.postscript {
        Some(postscript) => format!("{text}. {postscript}"),
        None => text + ".",
    }
}

pub fn note(Occurrence { note, inputs, installed_by, .. }: &Occurrence) -> Option<String> {
    let detail = note.detail.as_ref().map(|detail| {
        let wording = detail.wording();
        if wording.opening == Opening::Nothing {
            statement(&wording)
        } else {
            format!("it {}", wording.predicate)
        }
    });
    let inputs = (!inputs.is_empty()).then(|| format!("with the inputs of {}", inputs.join(", ")));
    let call = installed_by.as_deref().map(|CallSite { address, file, line }| {
        format!("it is installed code, so upgrade `{address}` at {file}:{line}")
    });
    let parts: Vec<String> =
        [detail, note.remark.map(str::to_owned), inputs, call].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

pub fn evidence(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Annotations(source) => format!("the annotations from {source} declare it"),
        Evidence::Releases(hops) => {
            let hops: Vec<String> =
                hops.iter().map(|Hop { to, version }| format!("to `{to}` in {version}")).collect();
            format!("it moved {}", hops.join(", and "))
        }
        Evidence::Alias => "it lists the old name as an alias".to_owned(),
        Evidence::Conflict => "the provider did not allow both to be set".to_owned(),
        Evidence::DeprecationNotice => "its deprecation notice names the target".to_owned(),
        Evidence::SameName => "it has the same name".to_owned(),
        Evidence::SameWords => "the paths are made of the same words".to_owned(),
        Evidence::SimilarNames => "the names share most of their words".to_owned(),
        Evidence::OneLetterApart => "the names are one letter apart".to_owned(),
        Evidence::SameType(r#type) => format!("both hold {type}"),
        Evidence::SharedFields { kept, total } => format!("{kept} of its {total} fields are there"),
        Evidence::SharedAttributes { percent } => {
            format!("{percent}% of their attributes have the same names")
        }
        Evidence::SamePlace => "the templates use both at the same place".to_owned(),
        Evidence::SameSort(sort) => format!("both are `{sort}`"),
        Evidence::SameDescription => "both have the same description".to_owned(),
        Evidence::SameExpression => "both give the same expression".to_owned(),
        Evidence::SameArgument => "both are passed to the same argument".to_owned(),
        Evidence::SameSettings { percent } => format!("{percent}% of their arguments are the same"),
        Evidence::TargetIsNew => "the target is new".to_owned(),
        Evidence::TookOver => {
            "the names are similar, and the provider no longer fills in the target".to_owned()
        }
        Evidence::DeprecatedBesideTarget => "it was deprecated while the target already existed".to_owned(),
    }
}

pub fn not_checked(limit: &NotChecked) -> String {
    let listed = |names: &BTreeSet<String>| Vec::from_iter(names.iter().map(String::as_str)).join(", ");
    match limit {
        NotChecked::BlindSpot(sentence) => (*sentence).to_owned(),
        NotChecked::Annotated(sources) => format!(
            "Annotations from {} add some of that; a fact that only one version has is no change.",
            sources.join(", ")
        ),
        NotChecked::Unannotated { source, count, first } => {
            format!("Some entities could not be read from {source} ({count}, such as {first}).")
        }
        NotChecked::OtherDocuments(count) => format!("Documents of other kinds were skipped: {count}."),
        NotChecked::ForeignTypes { count, first } => format!(
            "Types that the package does not define are compared by name only ({count}, such as {first})."
        ),
        NotChecked::OutsideReferences { count, first } => format!(
            "References that lead outside the file are compared by name only ({count}, such as {first})."
        ),
        NotChecked::UnusedFiles { count, first } => {
            format!("Files that the schema does not refer to were left out ({count}, such as {first}).")
        }
        NotChecked::MissingDependencies(places) => format!(
            "The values of dependencies that are not under charts/ were not checked: {}.",
            places.join(", ")
        ),
        NotChecked::MissingTemplates { count, first } => format!(
            "What named templates read is not known if the chart lacks them ({count}, such as {first})."
        ),
        NotChecked::TemplatedDefinitions(files) => {
            format!("The CRDs in these templates cannot be read without rendering: {}.", files.join(", "))
        }
        NotChecked::DistantMoves { count, first } => format!(
            "Where very many names changed, only moves that change one word were sought ({count}, such as {first})."
        ),
        NotChecked::MissingSection(kind) => {
            format!("The new file has no `{kind}` section, which the tool that wrote it may not know.")
        }
        NotChecked::SkippedInstances(counts) => {
            let counts: Vec<String> =
                counts.iter().map(|(whose, count)| format!("{whose} ({count})")).collect();
            format!("What belongs to neither version was skipped: {}.", counts.join(", "))
        }
        NotChecked::SkippedFiles(count) => format!("Files of other kinds were skipped: {count}."),
        NotChecked::AbsentModules { addresses, installed_in } => format!(
            "The code of these modules was not given: {}. After `init`, remote ones are in {installed_in}.",
            listed(addresses)
        ),
        NotChecked::Unevaluated(limit) => format!("Some expressions were not evaluated, because of {limit}."),
        NotChecked::UnknownImmutableValues(count) => format!(
            "Immutable values that come from expressions were not compared ({count}); a plan shows most of them."
        ),
        NotChecked::RemoteModules(calls) => {
            format!("Remote modules that are not installed: {}.", listed(calls))
        }
        NotChecked::UnseenChildren(calls) => {
            format!(
                "The code of these children was not given, so what they hold was not compared: {}.",
                listed(calls)
            )
        }
        NotChecked::OtherCalls(calls) => format!(
            "These were not taken for calls of this module, and `--call` (`call=`) names those that are: {}.",
            listed(calls)
        ),
        NotChecked::UnreachedDirectories(dirs) => {
            format!("Directories that no root module reaches: {}.", listed(dirs))
        }
        NotChecked::ProviderSource { provider, cause } => {
            format!("The source of {provider} was not read: {cause}.")
        }
        NotChecked::StoredVersions(reason) => format!("Stored versions were not looked up: {reason}."),
        NotChecked::ComputedVersions(names) => format!(
            "A version that comes from a variable or a template is not seen to change: {}.",
            listed(names)
        ),
        NotChecked::FilesLeftOut(names) => format!(
            "These files are too large, or are links that lead out of the repository: {}.",
            listed(names)
        ),
        NotChecked::NoBumpSince(base) => {
            format!("No bump found since {base}, so no file was checked.")
        }
    }
}
