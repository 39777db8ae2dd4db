//! The baselines that are Rust: `json FILE…` or `yaml FILE…` parses each file into values, and prints the seconds.

use std::time::Instant;

use serde_json::Value;

/// The product's, so that the allocator decides nothing.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let is_yaml = arguments.next().is_some_and(|language| language == "yaml");
    let texts: Vec<String> = arguments.map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let parse = |text: &String| -> anyhow::Result<Vec<Value>> {
        Ok(match is_yaml {
            true => serde_saphyr::from_multiple_with_options(text, serde_saphyr::options! { budget: None })?,
            false => vec![serde_json::from_str(text)?],
        })
    };
    let start = Instant::now();
    let values = texts.iter().map(parse).collect::<anyhow::Result<Vec<_>>>()?;
    println!("{}", start.elapsed().as_secs_f64());
    drop(values);
    Ok(())
}
