//! The part of Go's standard library that schemas are built with.

use super::Machine;
use super::foreign::SEQUENCE;
use super::heap::Item;
use super::operators::{any, equal};
use super::value::{MapId, Method, Place, Symbol, Type, Value};

const DURATION: Symbol = Symbol { package: "time", name: "Duration" };
const HANDLE: Symbol = Symbol { package: "unique", name: "Handle" };
/// In nanoseconds.
const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

pub fn constant<'a>(machine: &Machine<'a>, symbol: Symbol<'a>) -> Option<Value<'a>> {
    let duration = |nanoseconds| machine.named(Type::Foreign(&DURATION), Value::Int(nanoseconds));
    Some(match (symbol.package, symbol.name) {
        ("time", "Millisecond") => duration(SECOND / 1000),
        ("time", "Second") => duration(SECOND),
        ("time", "Minute") => duration(MINUTE),
        ("time", "Hour") => duration(HOUR),
        ("math", "MaxInt32") => Value::Int(i32::MAX.into()),
        ("math", "MaxInt64" | "MaxInt") => Value::Int(i64::MAX),
        ("net/http", name) => Value::Text(machine.keep(&name.strip_prefix("Method")?.to_ascii_uppercase())),
        _ => return None,
    })
}

/// The result is none for a function that is not known, or if too little is known of its arguments.
pub fn function<'a>(
    machine: &mut Machine<'a>,
    symbol: Symbol<'a>,
    arguments: &[Item<'a>],
) -> Option<Value<'a>> {
    let arguments: Vec<Value> =
        arguments.iter().map(|item| item.is_sure.then_some(item.value)).collect::<Option<_>>()?;
    match (symbol.package.trim_start_matches("golang.org/x/exp/"), symbol.name, &arguments[..]) {
        ("os", "Getenv", _) => Some(Value::Unset),
        ("os", "LookupEnv", _) => Some(Value::Tuple(machine.arena.alloc([Value::Unset, Value::Bool(false)]))),
        ("sync", "OnceValue" | "OnceValues" | "OnceFunc", &[function]) => Some(function),
        ("time", "Duration", &[number]) => Some(machine.named(Type::Foreign(&DURATION), number)),
        ("unique", "Make", &[value]) => {
            let pointer = machine.pointer_to(value);
            Some(machine.named(Type::Foreign(&HANDLE), pointer))
        }
        ("fmt", "Sprintf", [format, rest @ ..]) => formatted(machine, format.text()?, rest),
        ("fmt", "Sprint", [_]) | ("strconv", "Itoa" | "FormatBool", _) => {
            formatted(machine, "%v", &arguments)
        }
        ("strconv", "FormatInt", [_, Value::Int(10)]) => formatted(machine, "%v", &arguments),
        ("strconv", "ParseBool", [Value::Unset]) => {
            let error = machine.foreign_struct(&[]);
            Some(Value::Tuple(machine.arena.alloc([Value::Bool(false), error])))
        }
        ("strings", name, _) => strings(machine, name, &arguments),
        ("maps", name, _) => maps(machine, name, &arguments, symbol.package != "maps"),
        ("slices", name, _) => slices(machine, name, &arguments),
        _ => None,
    }
}

pub fn method<'a>(machine: &mut Machine<'a>, method: Method<'a>) -> Option<Value<'a>> {
    if let (Value::Named(&(Type::Foreign(&HANDLE), pointer)), "Value") = (method.receiver, method.name) {
        return Some(machine.pointee(pointer));
    }
    let Value::Named(&(Type::Foreign(&DURATION), Value::Int(nanoseconds))) = method.receiver else {
        return None;
    };
    let in_units_of = |unit: i64| Value::Float(nanoseconds as f64 / unit as f64);
    match method.name {
        "Seconds" => Some(in_units_of(SECOND)),
        "Minutes" => Some(in_units_of(MINUTE)),
        "Hours" => Some(in_units_of(HOUR)),
        "Milliseconds" => Some(Value::Int(nanoseconds / (SECOND / 1000))),
        "String" if nanoseconds >= 0 && nanoseconds % SECOND == 0 => {
            let (hours, minutes, seconds) =
                (nanoseconds / HOUR, nanoseconds % HOUR / MINUTE, nanoseconds % MINUTE / SECOND);
            Some(machine.concatenated([match (hours, minutes) {
                (0, 0) => format!("{seconds}s"),
                (0, _) => format!("{minutes}m{seconds}s"),
                _ => format!("{hours}h{minutes}m{seconds}s"),
            }]))
        }
        _ => None,
    }
}

fn formatted<'a>(machine: &mut Machine<'a>, format: &'a str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let (mut parts, mut rest, mut arguments) = (Vec::new(), format, arguments.iter());
    machine.spend(format.len() / super::SMALL_ITEMS_PER_STEP);
    while let Some((before, directive)) = rest.split_once('%') {
        let (verb, after) =
            directive.split_at(directive.find(|c: char| c.is_ascii_alphabetic() || c == '%')? + 1);
        if verb.contains(['[', '*']) {
            return None;
        }
        let shown = if verb == "%" { Some(verb) } else { shown(machine, verb, *arguments.next()?) };
        parts.extend([before, shown.unwrap_or(Value::Unknown.pattern())]);
        rest = after;
    }
    parts.push(rest);
    Some(machine.concatenated(parts))
}

fn shown<'a>(machine: &mut Machine<'a>, verb: &str, value: Value<'a>) -> Option<&'a str> {
    if matches!(value, Value::Named(_)) && verb != "d" && machine.method(value, "String").is_some() {
        return None;
    }
    match (verb, value.plain()) {
        ("s" | "v", Value::Text(text) | Value::Pattern(text)) => Some(text),
        ("q", Value::Text(text)) if !text.contains(['"', '\\']) && !text.contains(char::is_control) => {
            Some(machine.concatenated(["\"", text, "\""]).pattern())
        }
        ("d" | "v", Value::Int(number)) => Some(machine.keep(&number.to_string())),
        ("t" | "v", Value::Bool(truth)) => Some(if truth { "true" } else { "false" }),
        _ => None,
    }
}

fn strings<'a>(machine: &mut Machine<'a>, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    if let ("Join", &[list, separator]) = (name, arguments) {
        let items = machine.sure_items(list)?;
        return Some(
            machine.concatenated(items.iter().flat_map(|item| [separator.pattern(), item.pattern()]).skip(1)),
        );
    }
    let texts: Vec<&str> = arguments.iter().map(|argument| argument.text()).collect::<Option<_>>()?;
    machine.spend(texts.iter().map(|text| text.len()).sum::<usize>() / super::SMALL_ITEMS_PER_STEP);
    let result = match (name, &texts[..]) {
        ("ToLower", [text]) => machine.concatenated([text.to_lowercase()]),
        ("ToUpper", [text]) => machine.concatenated([text.to_uppercase()]),
        ("TrimSpace", [text]) => Value::Text(text.trim()),
        ("TrimPrefix", [text, prefix]) => Value::Text(text.strip_prefix(prefix).unwrap_or(text)),
        ("TrimSuffix", [text, suffix]) => Value::Text(text.strip_suffix(suffix).unwrap_or(text)),
        ("ReplaceAll", [text, old, new]) if !old.is_empty() => {
            machine.concatenated(text.split(old).flat_map(|part| [*new, part]).skip(1))
        }
        ("Split", [text, separator]) if !separator.is_empty() => {
            machine.slice_of(text.split(separator).map(Value::Text))
        }
        ("EqualFold", [one, other]) => Value::Bool(one.to_lowercase() == other.to_lowercase()),
        ("HasPrefix", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        ("HasSuffix", [text, suffix]) => Value::Bool(text.ends_with(suffix)),
        ("Contains", [text, part]) => Value::Bool(text.contains(part)),
        _ => return None,
    };
    let stays_unset = matches!((arguments.first(), result), (Some(Value::Unset), Value::Text("")));
    Some(if stays_unset { Value::Unset } else { result })
}

/// The experimental package gives slices where the standard one gives sequences.
fn maps<'a>(
    machine: &mut Machine<'a>,
    name: &str,
    arguments: &[Value<'a>],
    gives_slices: bool,
) -> Option<Value<'a>> {
    match (name, arguments) {
        ("All", &[map]) => Some(map),
        ("Copy" | "Insert", &[target, source]) => {
            let Value::Map(map) = target.plain() else { return None };
            copy_entries(machine, map, source);
            Some(Value::Nil)
        }
        ("Clone" | "Collect", &[source]) => {
            let map = machine.new_map();
            copy_entries(machine, map, source);
            Some(Value::Map(map))
        }
        ("Keys" | "Values", &[map]) => {
            let entries = machine.entries(map);
            let known = entries
                .known
                .iter()
                .map(|&(key, item)| if name == "Keys" { Item { value: key, ..item } } else { item });
            let list = machine.new_slice(known.chain(entries.is_open.then_some(Item::maybe(Value::Unknown))));
            Some(if gives_slices { list } else { machine.named(Type::Foreign(&SEQUENCE), list) })
        }
        _ => None,
    }
}

fn copy_entries<'a>(machine: &mut Machine<'a>, target: MapId, source: Value<'a>) {
    let entries = machine.entries(source);
    if entries.is_open {
        machine.store(Place::Entry(target, Value::Unknown), Value::Unknown);
    }
    for (key, item) in entries.known {
        let store = |machine: &mut Machine<'a>| machine.store(Place::Entry(target, key), item.value);
        if item.is_sure { store(machine) } else { machine.perhaps(store) }
    }
}

/// Order is not followed, since no fact about a schema depends on it.
fn slices<'a>(machine: &mut Machine<'a>, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    match (name, arguments) {
        ("All", &[list]) => Some(list),
        ("Values", &[list]) => Some(machine.named(Type::Foreign(&SEQUENCE), list)),
        ("Clone" | "Collect" | "Sorted" | "Concat", lists) => {
            let items: Vec<_> = lists.iter().flat_map(|&list| machine.items(list)).collect();
            Some(machine.new_slice(items))
        }
        ("Contains", &[list, sought]) => {
            let is_sought =
                |item: &Item<'a>| equal(item.value, sought).filter(|is_equal| item.is_sure || !is_equal);
            Some(Value::of_truth(any(machine.items(list).iter().map(is_sought))))
        }
        _ => None,
    }
}
