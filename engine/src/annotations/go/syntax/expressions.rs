//! Lowers expressions and types. The result is none for what is nested too deeply, or cannot be followed.

use tree_sitter::Node;

use super::literals::{integer, unquote};
use super::parser::{Lowering, children, fields};
use super::{Element, Expr, Function, Interface, Invocation, Parameter, StructField};

impl<'a> Lowering<'a> {
    pub fn expression(&self, node: Node) -> Option<Expr<'a>> {
        self.nested(|| self.lower_expression(node))
    }

    pub fn part(&self, node: Node, field: &str) -> Option<Expr<'a>> {
        self.expression(node.child_by_field_name(field)?)
    }

    /// The members of a list that may be left out.
    pub fn list(&self, list: Option<Node>) -> Option<&'a [Expr<'a>]> {
        self.each(list.into_iter().flat_map(children), |member| self.expression(member))
    }

    /// The outer option says whether it was read, the inner one whether it is there.
    pub fn optional_part(&self, node: Node, field: &str) -> Option<Option<Expr<'a>>> {
        node.child_by_field_name(field).map_or(Some(None), |part| self.expression(part).map(Some))
    }

    fn lower_expression(&self, node: Node) -> Option<Expr<'a>> {
        let text = self.text(node);
        let part = |field: &str| self.part(node, field);
        let boxed = |field: &str| Some(&*self.arena.alloc(part(field)?));
        let word = |field: &str| Some(self.text(node.child_by_field_name(field)?));
        let inner = || self.expression(*children(node).first()?);
        Some(match node.kind() {
            "identifier" | "type_identifier" | "field_identifier" | "package_identifier" | "nil" | "true"
            | "false" | "iota" => Expr::Name(text),
            "interpreted_string_literal" | "raw_string_literal" => {
                unquote(text).map_or(Expr::Unknown, |text| Expr::Text(self.arena.alloc_str(&text)))
            }
            "int_literal" => integer(text).map_or(Expr::Unknown, Expr::Int),
            "float_literal" => text.replace('_', "").parse().map_or(Expr::Unknown, Expr::Float),
            "selector_expression" => Expr::Select(boxed("operand")?, word("field")?),
            "qualified_type" => Expr::Select(boxed("package")?, word("name")?),
            "index_expression" => Expr::Index(boxed("operand")?, self.arena.alloc([part("index")?])),
            "generic_type" => {
                Expr::Index(boxed("type")?, self.list(node.child_by_field_name("type_arguments"))?)
            }
            "type_instantiation_expression" => Expr::Index(boxed("type")?, self.list(Some(node))?.get(1..)?),
            "slice_expression" => {
                let bounds = [self.optional_part(node, "start")?, self.optional_part(node, "end")?];
                Expr::Slice(boxed("operand")?, self.arena.alloc(bounds))
            }
            "call_expression" => self.call(node)?,
            "type_conversion_expression" => {
                let arguments = self.arena.alloc([part("operand")?]);
                Expr::Call(self.arena.alloc(Invocation {
                    function: part("type")?,
                    arguments,
                    is_spread: false,
                }))
            }
            "unary_expression" => Expr::Unary(word("operator")?, boxed("operand")?),
            "pointer_type" => Expr::Unary("*", self.arena.alloc(inner()?)),
            "binary_expression" => {
                Expr::Binary(word("operator")?, self.arena.alloc([part("left")?, part("right")?]))
            }
            "type_assertion_expression" => Expr::Assert(self.arena.alloc([part("operand")?, part("type")?])),
            "composite_literal" => {
                Expr::Composite(Some(boxed("type")?), self.elements(node.child_by_field_name("body")?)?)
            }
            "literal_value" => Expr::Composite(None, self.elements(node)?),
            "func_literal" => Expr::Function(self.function(node)?),
            "parenthesized_expression"
            | "parenthesized_type"
            | "literal_element"
            | "variadic_argument"
            | "type_elem" => inner()?,
            "map_type" => Expr::MapType(boxed("value")?),
            "slice_type" | "array_type" | "implicit_length_array_type" => Expr::SliceType(boxed("element")?),
            "struct_type" => Expr::StructType(self.struct_fields(*children(node).first()?)?),
            "interface_type" => Expr::InterfaceType(self.interface(node)?),
            "function_type" => Expr::FunctionType,
            _ => Expr::Unknown,
        })
    }

    fn call(&self, node: Node) -> Option<Expr<'a>> {
        let mut function = self.part(node, "function")?;
        if let Some(types) = node.child_by_field_name("type_arguments") {
            function = Expr::Index(self.arena.alloc(function), self.list(Some(types))?);
        }
        let arguments = children(node.child_by_field_name("arguments")?);
        let is_spread = arguments.last().is_some_and(|last| last.kind() == "variadic_argument");
        let arguments = self.each(arguments, |argument| self.expression(argument))?;
        Some(Expr::Call(self.arena.alloc(Invocation { function, arguments, is_spread })))
    }

    fn elements(&self, literal: Node) -> Option<&'a [Element<'a>]> {
        self.each(children(literal), |element| {
            if element.kind() == "keyed_element" {
                Some(Element { key: Some(self.part(element, "key")?), value: self.part(element, "value")? })
            } else {
                Some(Element { key: None, value: self.expression(element)? })
            }
        })
    }

    fn struct_fields(&self, list: Node) -> Option<&'a [StructField<'a>]> {
        let mut all = Vec::new();
        for declaration in children(list) {
            let (names, mut of) = (fields(declaration, "name"), self.part(declaration, "type")?);
            if names.is_empty() {
                let name = embedded_name(of)?;
                if self.text(declaration).starts_with('*') {
                    of = Expr::Unary("*", self.arena.alloc(of));
                }
                all.push(StructField { name, of, is_embedded: true });
            }
            all.extend(names.into_iter().map(|name| StructField {
                name: self.text(name),
                of,
                is_embedded: false,
            }));
        }
        Some(self.arena.alloc_slice_copy(&all))
    }

    fn interface(&self, node: Node) -> Option<&'a Interface<'a>> {
        let (methods, embedded): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(|member| member.kind() == "method_elem");
        Some(self.arena.alloc(Interface {
            methods: self.each(methods, |method| Some(self.text(method.child_by_field_name("name")?)))?,
            embedded: self.each(embedded, |embedded| self.expression(embedded))?,
        }))
    }

    pub fn function(&self, node: Node) -> Option<&'a Function<'a>> {
        let parameters = |field: &str| self.parameters(node.child_by_field_name(field));
        Some(self.arena.alloc(Function {
            receiver: parameters("receiver")?.first().copied(),
            type_parameters: parameters("type_parameters")?,
            parameters: parameters("parameters")?,
            results: parameters("result")?,
            body: self.body(node.child_by_field_name("body")?)?,
        }))
    }

    /// A list of parameters, or a bare type.
    fn parameters(&self, list: Option<Node>) -> Option<&'a [Parameter<'a>]> {
        let Some(list) = list else { return Some(&[]) };
        if !list.kind().ends_with("parameter_list") {
            return Some(self.arena.alloc([Parameter {
                name: "",
                of: self.expression(list)?,
                is_variadic: false,
            }]));
        }
        let mut all = Vec::new();
        for declaration in children(list) {
            let is_variadic = declaration.kind() == "variadic_parameter_declaration";
            let unnamed = Parameter { name: "", of: self.part(declaration, "type")?, is_variadic };
            let names = fields(declaration, "name");
            if names.is_empty() {
                all.push(unnamed);
            }
            all.extend(names.into_iter().map(|name| Parameter { name: self.text(name), ..unnamed }));
        }
        Some(self.arena.alloc_slice_copy(&all))
    }
}

fn embedded_name(of: Expr<'_>) -> Option<&str> {
    match of {
        Expr::Name(name) | Expr::Select(_, name) => Some(name),
        Expr::Index(generic, _) => embedded_name(*generic),
        _ => None,
    }
}
