//! The grammar of expressions.

use super::parser::{Parsed, Parser, after_blanks, leading_name};
use super::{Access, Call, Expression, For, Iteration, Kind, Operator, Step};
use crate::model::Name;

/// From the loosest to the tightest. A token stands before those that it starts with.
const PRECEDENCE: [&[(&str, Operator)]; 6] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[("==", Operator::Equal), ("!=", Operator::NotEqual)],
    &[("<=", Operator::AtMost), (">=", Operator::AtLeast), ("<", Operator::Less), (">", Operator::Greater)],
    &[("+", Operator::Plus), ("-", Operator::Minus)],
    &[("*", Operator::Times), ("/", Operator::Divided), ("%", Operator::Modulo)],
];

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let start = self.skip_blanks();
        let condition = self.operations(0)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let if_true = self.deeper(Self::expression)?;
        self.expect(":")?;
        let if_false = self.deeper(Self::expression)?;
        Ok(self.finish(start, Kind::Conditional(Box::new([condition, if_true, if_false]))))
    }

    /// An operand, with the operators that bind at least as tightly as those of `loosest`.
    fn operations(&mut self, loosest: usize) -> Parsed<Expression> {
        let start = self.skip_blanks();
        let mut left = self.operand()?;
        while let Some((level, ..)) = self.next_operator().filter(|&(level, ..)| level >= loosest) {
            let mut rest = Vec::new();
            while let Some((_, token, operator)) = self.next_operator().filter(|next| next.0 == level) {
                self.take(token);
                rest.push((operator, self.operations(level + 1)?));
            }
            left = self.finish(start, Kind::Operations(left.into(), rest.into()));
        }
        Ok(left)
    }

    fn next_operator(&self) -> Option<(usize, &'static str, Operator)> {
        let next = self.peek();
        PRECEDENCE.iter().enumerate().find_map(|(level, operators)| {
            let &(token, operator) = operators.iter().find(|(token, _)| next.starts_with(token))?;
            Some((level, token, operator))
        })
    }

    fn operand(&mut self) -> Parsed<Expression> {
        let start = self.skip_blanks();
        let kind = if self.take("!") {
            Kind::Not(self.deeper(Self::operand)?.into())
        } else if self.take("-") {
            Kind::Negated(self.deeper(Self::operand)?.into())
        } else {
            let (term, mut steps) = (self.term()?, Vec::new());
            while let Some(step) = self.step()? {
                steps.push(step);
            }
            if steps.is_empty() {
                return Ok(term);
            }
            Kind::Traversal(term.into(), steps.into())
        };
        Ok(self.finish(start, kind))
    }

    fn step(&mut self) -> Parsed<Option<Step>> {
        let next = self.peek();
        if !next.starts_with(['.', '[']) || next.starts_with("...") {
            return Ok(None);
        }
        let start = self.skip_blanks();
        let access = if self.take("[") {
            self.enclosed("]", |parser| match parser.take("*") {
                true => Ok(Access::FullSplat),
                false => parser.expression().map(Access::Index),
            })?
        } else {
            self.expect(".")?;
            let digits = leading_digits(self.peek());
            match digits.parse() {
                Ok(index) if self.take(digits) => Access::LegacyIndex(index),
                _ if self.take("*") => Access::AttributeSplat,
                _ => Access::Attribute(self.name("the name of an attribute")?),
            }
        };
        Ok(Some(Step { access, span: self.span_from(start) }))
    }

    fn term(&mut self) -> Parsed<Expression> {
        let start = self.skip_blanks();
        let kind = match self.rest().as_bytes() {
            [b'"', ..] => self.quoted()?,
            [b'<', b'<', ..] => self.heredoc()?,
            [b'0'..=b'9', ..] => Kind::Number(self.number()),
            _ if self.take("(") => self.enclosed(")", Self::expression)?.kind,
            _ if self.take("[") => self.enclosed("]", Self::tuple)?,
            _ if self.take("{") => self.object()?,
            _ => self.named()?,
        };
        Ok(self.finish(start, kind))
    }

    fn number(&mut self) -> Name {
        let text = self.rest();
        let digits_end =
            |from: usize| Some(from + leading_digits(&text[from..]).len()).filter(|&end| end > from);
        let whole = leading_digits(text).len();
        let mut end = whole;
        if text[end..].starts_with('.') {
            end = digits_end(end + 1).unwrap_or(end);
        }
        if text[end..].starts_with(['e', 'E']) {
            end = digits_end(end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']))).unwrap_or(end);
        }
        self.offset += end;
        // JSON takes no leading zeros.
        let zeros = text[..whole - 1].bytes().take_while(|&digit| digit == b'0').count();
        text[zeros..end].into()
    }

    fn named(&mut self) -> Parsed<Kind> {
        let mut name = self.name("an expression")?;
        while self.take("::") {
            name.push_str("::");
            name.push_str(&self.name("the name of a function")?);
        }
        if self.take("(") {
            let (arguments, is_expanded) =
                self.enclosed(")", |parser| Ok((parser.items(')')?, parser.take("..."))))?;
            return Ok(Kind::Call(Box::new(Call { name, arguments, is_expanded })));
        }
        Ok(match name.as_str() {
            "null" => Kind::Null,
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            _ => Kind::Variable(name),
        })
    }

    fn items(&mut self, closing: char) -> Parsed<Vec<Expression>> {
        let mut items = Vec::new();
        while !self.peek().starts_with(closing) {
            items.push(self.expression()?);
            if !self.take(",") {
                break;
            }
        }
        Ok(items)
    }

    fn tuple(&mut self) -> Parsed<Kind> {
        if self.is_at_for() { self.for_expression(false) } else { Ok(Kind::Tuple(self.items(']')?.into())) }
    }

    fn object(&mut self) -> Parsed<Kind> {
        if self.is_at_for() {
            return self.enclosed("}", |parser| parser.for_expression(true));
        }
        self.nested(false, |parser| {
            let mut members = Vec::new();
            loop {
                parser.skip_lines();
                if parser.take("}") {
                    return Ok(Kind::Object(members.into()));
                }
                members.push(parser.member()?);
                if !parser.take(",") && !parser.peek().starts_with(['\n', '}']) {
                    return parser.expected("`,`, `}` or a new line");
                }
            }
        })
    }

    fn member(&mut self) -> Parsed<(Expression, Expression)> {
        let bare = leading_name(self.rest());
        let mut key = self.expression()?;
        if key.span.range().len() == bare.len() {
            key.kind = Kind::Text(bare.into());
        }
        if !self.take(":") {
            self.expect("=")?;
        }
        Ok((key, self.expression()?))
    }

    fn is_at_for(&self) -> bool {
        let next = after_blanks(self.rest(), true);
        leading_name(next) == "for" && !leading_name(after_blanks(&next["for".len()..], true)).is_empty()
    }

    fn for_expression(&mut self, has_key: bool) -> Parsed<Kind> {
        self.expect("for")?;
        let over = self.iteration()?;
        self.expect(":")?;
        let key = has_key.then(|| self.expression()).transpose()?;
        if has_key {
            self.expect("=>")?;
        }
        let value = self.expression()?;
        let is_grouped = has_key && self.take("...");
        let condition = self.take_word("if").then(|| self.expression()).transpose()?;
        Ok(Kind::For(Box::new(For { over, key, value, is_grouped, condition })))
    }

    /// What follows `for`.
    pub(super) fn iteration(&mut self) -> Parsed<Iteration> {
        let first = self.name("a name")?;
        let (key, value) = if self.take(",") { (Some(first), self.name("a name")?) } else { (None, first) };
        if !self.take_word("in") {
            return self.expected("`in`");
        }
        Ok(Iteration { key, value, collection: self.expression()? })
    }

    /// What stands after an opening bracket, and the closing one.
    fn enclosed<T>(
        &mut self,
        closing: &'static str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.nested(true, |parser| {
            let parsed = parse(parser)?;
            parser.expect(closing)?;
            Ok(parsed)
        })
    }

    pub(super) fn finish(&self, start: usize, kind: Kind) -> Expression {
        Expression { kind, span: self.span_from(start) }
    }
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}
