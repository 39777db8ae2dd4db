//! The Kubernetes objects that code declares.

use super::{hcl, json_syntax};
use crate::documents::{Data, Text, Tree, Unreadable};

/// Each type of resource that takes a whole object, and the argument that holds it.
const HOLDERS: [(&str, &str); 2] = [("kubernetes_manifest", "manifest"), ("kubectl_manifest", "yaml_body")];

/// Each with its address. One that is written in YAML is given as that text.
pub fn manifests(text: &Text) -> Result<Vec<(String, Tree)>, Unreadable> {
    if !HOLDERS.iter().any(|(resource, _)| text.content.contains(resource)) {
        return Ok(Vec::new());
    }
    let code = if text.is_json() { json_syntax::read(text.json()?)? } else { hcl::parse(text)? };
    let lines: Vec<&str> = text.content.lines().collect();
    let mut manifests = Vec::new();
    for mut block in code.blocks.into_iter().filter(|block| block.kind == "resource") {
        let Some((resource, argument)) = HOLDERS.iter().find(|(resource, _)| block.label(0) == *resource)
        else {
            continue;
        };
        let Some(mut manifest) = block.body.take(argument) else { continue };
        match heredoc(&manifest, &lines) {
            Some(yaml) => manifest.data = Data::Text(yaml.into()),
            None => drop_nulls(&mut manifest),
        }
        manifests.push((format!("{resource}.{}.{argument}", block.label(1)), manifest));
    }
    Ok(manifests)
}

/// The lines of an argument that is a heredoc, as it is or decoded. Its interpolations stay as they are written.
fn heredoc(argument: &Tree, lines: &[&str]) -> Option<String> {
    let Data::Unknown(Some(expression)) = &argument.data else { return None };
    if !expression.trim_start_matches("yamldecode(").trim_start().starts_with("<<") {
        return None;
    }
    let (opening, rest) = lines.get((argument.at.line as usize).checked_sub(1)?..)?.split_first()?;
    let marker = opening.split_once("<<")?.1.trim_start_matches('-').trim();
    let end = rest.iter().position(|line| line.trim() == marker)?;
    Some(rest[..end].join("\n") + "\n")
}

/// In Terraform, to set null is to leave out.
fn drop_nulls(tree: &mut Tree) {
    if let Data::Map(members) = &mut tree.data {
        members.retain(|(_, member)| !member.is_null());
    }
    tree.children_mut().for_each(drop_nulls);
}
