//! One value in another form, with the same meaning and comments. What lies within it is not converted.

use super::{Obstacle, loops};
use crate::formats::terraform::migration::route::item_of;
use crate::formats::terraform::migration::script::{Body, Expression, Member, Value, comments_in};
use crate::model::{Node, Side};

const SEVERAL: Obstacle = "it has several items, and only one fits";
const MAY_BE_SEVERAL: Obstacle = "it may generate several blocks, and only one fits";
const NO_OBJECTS: Obstacle = "blocks do not stand for a value of the new type";

/// The argument that stands for some blocks.
pub fn attribute(blocks: Vec<Member>, name: &str, was: Option<Node>, is: Node) -> Result<Member, Obstacle> {
    let is_single = item_of(is).is_none();
    if !item_of(is).unwrap_or(is).is_object() || blocks.iter().any(|block| !block.labels.is_empty()) {
        return Err(NO_OBJECTS);
    }
    let mut items = Vec::new();
    for block in blocks {
        match &block.value {
            Value::Dynamic(_) => items.push(loops::for_expression(&block)?),
            // JSON may have a list of plain blocks beside the generated ones.
            Value::List(list) => items.extend(list.members.iter().cloned()),
            Value::Block(body) | Value::Object(body) => items.push(block.recast("", object(body.clone()))),
            _ => return Err(NO_OBJECTS),
        }
    }
    let is_loop = |item: &Member| matches!(item.value, Value::For { .. });
    let plain = items.iter().filter(|item| !is_loop(item)).count();
    let had_one_at_most = was.is_some_and(|was| was.is_object() || was.shape().size.max == Some(1));
    if is_single && plain > 1 {
        return Err(SEVERAL);
    } else if is_single && plain < items.len() && !had_one_at_most {
        return Err(MAY_BE_SEVERAL);
    }

    let list = match &items[..] {
        [only] if is_loop(only) => only.recast(name, only.value.clone()),
        [only] if is_single => return Ok(only.recast(name, only.value.clone())),
        _ if plain == items.len() => Member::new(name, Value::List(Body::of(items))),
        _ => {
            let list = |run: &[Member]| match run {
                [only] if is_loop(only) => only.clone(),
                _ => Member::new("", Value::List(Body::of(run.to_vec()))),
            };
            let lists = items.chunk_by(|a, b| !is_loop(a) && !is_loop(b)).map(list);
            Member::new(name, Value::Concat(Body::of(lists.collect())))
        }
    };
    Ok(if is_single { Member { value: Value::One(list.value.into()), ..list } } else { list })
}

pub fn object(mut body: Body) -> Value {
    quote_keyword(&mut body);
    Value::Object(body)
}

/// An object that starts with `for` would be a loop.
pub fn quote_keyword(body: &mut Body) {
    if let Some(first) =
        body.members.first_mut().filter(|first| first.name == "for" && first.before_name.is_empty())
    {
        first.before_name.push('"');
        first.after_name.insert(0, '"');
    }
}

/// The items of a value that is nothing but objects that are written out. Null has none.
pub fn objects(value: &Value) -> Option<Vec<Member>> {
    match value {
        Value::Object(_) => Some(vec![Member::new("", value.clone())]),
        Value::List(list) if list.members.iter().all(|item| matches!(item.value, Value::Object(_))) => {
            Some(list.members.clone())
        }
        _ => value.is_null().then(Vec::new),
    }
}

/// The blocks that stand for an argument that has such `objects`.
pub fn blocks(argument: &Member, is: Node) -> Result<Vec<Member>, Obstacle> {
    if !item_of(is).unwrap_or(is).is_object() {
        return Err(NO_OBJECTS);
    }
    let block = |item: &Member| {
        let mut body = item.value.body().cloned().unwrap_or_default();
        if !body.members.is_empty() {
            body.spread();
        }
        for member in body.members.iter_mut().filter(|member| !member.is_block()) {
            *member = member.recast(&member.name, member.value.clone());
        }
        item.recast(&argument.name, Value::Block(body))
    };
    let mut blocks: Vec<Member> = objects(&argument.value).unwrap_or_default().iter().map(block).collect();
    if let Some(first) = blocks.first_mut() {
        first.lead.insert_str(0, &outer_comments(argument));
    }
    for later in blocks.iter_mut().skip(1).filter(|later| later.apart.is_empty()) {
        later.apart = "\n".into();
    }
    Ok(blocks)
}

/// The `dynamic` block that stands for an argument of the type `was`, whose objects `object` takes.
pub fn dynamic_block(argument: &Member, was: Node, object: Node) -> Member {
    let name = &argument.name;
    let collection = match &argument.value {
        Value::Expression(one) if was.is_object() => {
            Expression::native(format!("{}[*]", one.as_operand())).into()
        }
        // A conditional or `coalesce` would refuse items that have no type in common.
        Value::Expression(all) if !all.is_never_null() => {
            let all = all.in_native_syntax();
            Expression::native(format!("flatten([for items in [{all}] : items if items != null])")).into()
        }
        other => other.clone(),
    };
    let old = item_of(was).unwrap_or(was);
    let fields =
        old.fields().iter().filter(|field| object.field(&field.name).is_some_and(|is| is.is_on(Side::Input)));
    let content = fields.map(|field| {
        let read = format!("{name}.value.{}", field.name);
        let read = if field.is_required() { read } else { format!("try({read}, null)") };
        Member::new(&field.name, Expression::native(read).into())
    });
    let content =
        Member { apart: "\n".into(), ..Member::new("content", Value::Block(Body::of(content.collect()))) };
    argument.recast(name, Value::Dynamic(Body::of(vec![Member::new("for_each", collection), content])))
}

pub fn wrapped(argument: &Member) -> Member {
    let item = Member { trail: String::new(), ..Member::new("", argument.value.clone()) };
    Member { value: Value::List(Body { members: vec![item], ..Body::default() }), ..argument.clone() }
}

pub fn wrapped_unless_null(argument: &Member, value: &Expression) -> Member {
    let wrapped = format!("{} == null ? null : [{}]", value.as_operand(), value.in_native_syntax());
    Member { value: Expression::native(wrapped).into(), ..argument.clone() }
}

/// The only item of a list that is written out, or null if it has none.
pub fn unwrapped(argument: &Member) -> Result<Member, Obstacle> {
    let (value, comments) = match argument.value.body().map_or(&[][..], |list| &list.members) {
        [] => (Expression::native("null").into(), String::new()),
        // Outside its brackets, it would end with its first line.
        [Member { value: Value::Expression(item), .. }] if item.text.contains('\n') && !item.is_heredoc() => {
            (Expression::native(item.as_operand()).into(), String::new())
        }
        [item] => (item.value.clone(), item.own_comments()),
        _ => return Err(SEVERAL),
    };
    let mut unwrapped = Member { value, ..argument.clone() };
    unwrapped.remark(&(around_items(&argument.value) + &comments));
    Ok(unwrapped)
}

/// The comments around an argument, and those of its list that belong to no item.
fn outer_comments(argument: &Member) -> String {
    argument.own_comments() + &around_items(&argument.value)
}

fn around_items(value: &Value) -> String {
    match value {
        Value::List(list) => comments_in(&list.opening) + &comments_in(&list.closing),
        _ => String::new(),
    }
}
