//! Lowers statements. The result is none for what is nested too deeply, or cannot be followed, as `goto` cannot.

use tree_sitter::Node;

use super::parser::{Lowering, children, fields};
use super::{Case, Choice, Expr, Head, Loop, Stmt, Subject, Variables};

const ALWAYS: Expr = Expr::Name("true");

impl<'a> Lowering<'a> {
    /// Those of a file, a block or a list.
    pub fn statements(&self, node: Node) -> Option<&'a [Stmt<'a>]> {
        self.sequence(children(node))
    }

    fn sequence<'t>(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Option<&'a [Stmt<'a>]> {
        let mut all = Vec::new();
        nodes.into_iter().try_for_each(|node| self.statement(node, None, &mut all))?;
        Some(self.arena.alloc_slice_copy(&all))
    }

    fn statement(&self, node: Node, label: Option<&'a str>, all: &mut Vec<Stmt<'a>>) -> Option<()> {
        self.nested(|| match node.kind() {
            "statement_list" | "var_declaration" | "var_spec_list" | "type_declaration" => {
                children(node).into_iter().try_for_each(|child| self.statement(child, None, all))
            }
            "const_declaration" => self.constants(node, all),
            "labeled_statement" => match children(node)[..] {
                [label, inner] if inner.kind() == "for_statement" => {
                    self.statement(inner, Some(self.text(label)), all)
                }
                _ => None,
            },
            "empty_statement" | "fallthrough_statement" => Some(()),
            _ => self.single(node, label).map(|statement| all.push(statement)),
        })
    }

    fn single(&self, node: Node, label: Option<&'a str>) -> Option<Stmt<'a>> {
        let field = |name: &str| node.child_by_field_name(name);
        let first = || children(node).first().copied();
        let declare =
            |names, of, values| Stmt::Declare(self.arena.alloc(Variables { names, of, values, iota: None }));
        Some(match node.kind() {
            "expression_statement" | "go_statement" => Stmt::Expr(self.expression(first()?)?),
            "defer_statement" => Stmt::Defer(self.expression(first()?)?),
            "short_var_declaration" => {
                declare(self.names(children(field("left")?))?, None, self.list(field("right"))?)
            }
            "var_spec" => declare(
                self.names(fields(node, "name"))?,
                self.optional_part(node, "type")?,
                self.list(field("value"))?,
            ),
            kind @ ("type_spec" | "type_alias") => Stmt::Type {
                name: self.text(field("name")?),
                of: self.arena.alloc(self.part(node, "type")?),
                is_alias: kind == "type_alias",
            },
            "function_declaration" | "method_declaration" => Stmt::Function(self.function(node)?),
            "assignment_statement" => {
                let (targets, values) = (self.list(field("left"))?, self.list(field("right"))?);
                match self.text(field("operator")?).strip_suffix('=')? {
                    "" => Stmt::Assign { targets, values },
                    operator => self.update(*targets.first()?, operator, *values.first()?),
                }
            }
            "inc_statement" => self.update(self.expression(first()?)?, "+", Expr::Int(1)),
            "dec_statement" => self.update(self.expression(first()?)?, "-", Expr::Int(1)),
            "return_statement" => Stmt::Return(self.list(first())?),
            "block" => Stmt::Block(self.statements(node)?),
            "break_statement" => Stmt::Break(first().map(|label| self.text(label))),
            "continue_statement" => Stmt::Continue(first().map(|label| self.text(label))),
            "if_statement" => self.opened_by(field("initializer"), self.condition(node)?)?,
            "expression_switch_statement" | "type_switch_statement" => {
                self.opened_by(field("initializer"), self.switch(node)?)?
            }
            "for_statement" => self.repetition(node, label)?,
            _ => return None,
        })
    }

    fn names(&self, nodes: Vec<Node>) -> Option<&'a [&'a str]> {
        self.each(nodes, |name| Some(self.text(name)))
    }

    fn update(&self, target: Expr<'a>, operator: &'a str, operand: Expr<'a>) -> Stmt<'a> {
        let value = Expr::Binary(operator, self.arena.alloc([target, operand]));
        Stmt::Assign { targets: self.arena.alloc([target]), values: self.arena.alloc([value]) }
    }

    /// A constant without a value repeats the one before it.
    fn constants(&self, group: Node, all: &mut Vec<Stmt<'a>>) -> Option<()> {
        let (mut of, mut values) = (None, &[][..]);
        for (iota, spec) in (0..).zip(children(group)) {
            if let Some(own) = spec.child_by_field_name("value") {
                (of, values) = (self.optional_part(spec, "type")?, self.list(Some(own))?);
            }
            let names = self.names(fields(spec, "name"))?;
            all.push(Stmt::Declare(self.arena.alloc(Variables { names, of, values, iota: Some(iota) })));
        }
        Some(())
    }

    fn opened_by(&self, initializer: Option<Node>, statement: Stmt<'a>) -> Option<Stmt<'a>> {
        let Some(initializer) = initializer else { return Some(statement) };
        Some(Stmt::Block(self.arena.alloc([self.single(initializer, None)?, statement])))
    }

    fn condition(&self, node: Node) -> Option<Stmt<'a>> {
        let tests = self.arena.alloc([self.part(node, "condition")?]);
        let body = self.statements(node.child_by_field_name("consequence")?)?;
        let otherwise = self.sequence(node.child_by_field_name("alternative"))?;
        let cases = self.arena.alloc([Case { tests, body }]);
        Some(Stmt::Choice(self.arena.alloc(Choice { subject: Subject::Condition, cases, otherwise })))
    }

    fn switch(&self, node: Node) -> Option<Stmt<'a>> {
        let value = self.optional_part(node, "value")?.unwrap_or(ALWAYS);
        let subject = if node.kind() == "type_switch_statement" {
            Subject::TypeOf {
                value,
                alias: node.child_by_field_name("alias").map_or("", |alias| self.text(alias)),
            }
        } else {
            Subject::Value(value)
        };
        let (mut cases, mut otherwise, mut following) = (Vec::new(), &[][..], &[][..]);
        for clause in children(node).into_iter().rev().filter(|child| child.kind().ends_with("_case")) {
            let list = children(clause).pop().filter(|last| last.kind() == "statement_list");
            let mut body = self.sequence(list)?;
            if list
                .and_then(|list| children(list).pop())
                .is_some_and(|last| last.kind() == "fallthrough_statement")
            {
                body = self.arena.alloc([Stmt::Block(body), Stmt::Block(following)]);
            }
            match clause.kind() {
                "default_case" => otherwise = body,
                "type_case" => cases
                    .push(Case { tests: self.each(fields(clause, "type"), |of| self.expression(of))?, body }),
                _ => cases.push(Case { tests: self.list(clause.child_by_field_name("value"))?, body }),
            }
            following = body;
        }
        let cases = self.arena.alloc_slice_fill_iter(cases.into_iter().rev());
        Some(Stmt::Choice(self.arena.alloc(Choice { subject, cases, otherwise })))
    }

    fn repetition(&self, node: Node, label: Option<&'a str>) -> Option<Stmt<'a>> {
        let clause = *children(node).first()?;
        let head = match clause.kind() {
            "block" => Head::While { condition: ALWAYS, update: &[] },
            "for_clause" => Head::While {
                condition: self.optional_part(clause, "condition")?.unwrap_or(ALWAYS),
                update: self.sequence(clause.child_by_field_name("update"))?,
            },
            "range_clause" => Head::Range {
                targets: self.list(clause.child_by_field_name("left"))?,
                are_assigned: clause.children(&mut clause.walk()).any(|token| token.kind() == "="),
                over: self.part(clause, "right")?,
            },
            _ => Head::While { condition: self.expression(clause)?, update: &[] },
        };
        let body = self.statements(node.child_by_field_name("body")?)?;
        self.opened_by(
            clause.child_by_field_name("initializer"),
            Stmt::Loop(self.arena.alloc(Loop { label, head, body })),
        )
    }
}
