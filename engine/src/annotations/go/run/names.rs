//! What a name stands for: a local, a member of a package, or something built in.

use std::cell::Cell;

use super::value::{Closure, Declared, Foreign, Local, Place, Region, Scope, Symbol, Type, Value, Variable};
use super::{Machine, SMALL_ITEMS_PER_STEP, standard};
use crate::annotations::go::program::{DeclarationId, PackageId};
use crate::annotations::go::syntax::{Expr, Interface, Stmt, Variables};

const BUILT_IN_FUNCTIONS: [&str; 13] = [
    "append", "cap", "clear", "copy", "delete", "len", "make", "max", "min", "new", "panic", "print",
    "println",
];

impl<'a> Machine<'a> {
    pub(super) fn bind(&mut self, scope: &mut Scope<'a>, name: &'a str, value: Value<'a>) {
        if !["", "_"].contains(&name) {
            let variable = Variable { value: value.into(), born: self.region };
            scope.locals = Some(self.arena.alloc(Local { name, variable, outer: scope.locals }));
        }
    }

    pub(super) fn local(&mut self, scope: Scope<'a>, name: &str) -> Option<&'a Variable<'a>> {
        let mut passed = 0;
        let mut locals = std::iter::successors(scope.locals, |local| local.outer).inspect(|_| passed += 1);
        let found = locals.find(|local| local.name == name);
        self.spend(passed / SMALL_ITEMS_PER_STEP);
        found.map(|local| &local.variable)
    }

    pub(super) fn name(&mut self, scope: Scope<'a>, name: &'a str) -> Place<'a> {
        if let Some(variable) = self.local(scope, name) {
            return Place::Variable(variable);
        }
        let own = self.program.package_of(scope.file);
        if let Some(variable) = self.global(own, name) {
            return Place::Variable(variable);
        }
        if let Some(value) = self.built_in(scope, name) {
            return Place::Temporary(value);
        }
        self.spend(self.program.import_count(scope.file));
        let mut unread = None;
        for path in self.program.dot_imports(scope.file) {
            match self.program.load(path).map(|package| self.global(package, name)) {
                Some(Some(variable)) => return Place::Variable(variable),
                Some(None) => {}
                None => unread = Some(path),
            }
        }
        unread.map_or(Place::Temporary(Value::Unknown), |path| self.exported(path, name))
    }

    /// The path of the package that an expression names, if it names one.
    pub(super) fn package_named(&mut self, scope: Scope<'a>, expression: Expr<'a>) -> Option<&'a str> {
        let Expr::Name(name) = expression else { return None };
        if self.local(scope, name).is_some()
            || self.program.declares(self.program.package_of(scope.file), "", name)
        {
            return None;
        }
        self.spend(self.program.import_count(scope.file) / SMALL_ITEMS_PER_STEP);
        self.program.imported_as(scope.file, name)
    }

    pub(super) fn exported(&mut self, path: &'a str, name: &'a str) -> Place<'a> {
        if let Some(variable) = self.program.load(path).and_then(|package| self.global(package, name)) {
            return Place::Variable(variable);
        }
        if let Some(&known) = self.unread_names.get(&(path, name)) {
            return Place::Temporary(known);
        }
        let symbol = Symbol { package: path, name };
        let value = standard::constant(self, symbol).unwrap_or_else(|| self.symbol(symbol));
        self.unread_names.insert((path, name), value);
        Place::Temporary(value)
    }

    pub fn symbol(&self, symbol: Symbol<'a>) -> Value<'a> {
        Value::Foreign(self.arena.alloc(Foreign::Symbol(symbol)))
    }

    fn built_in(&mut self, scope: Scope<'a>, name: &'a str) -> Option<Value<'a>> {
        let of = match name {
            "nil" => return Some(Value::Nil),
            "true" | "false" => return Some(Value::Bool(name == "true")),
            _ if BUILT_IN_FUNCTIONS.contains(&name) => {
                return Some(self.symbol(Symbol { package: "", name }));
            }
            "bool" => Type::Bool,
            "string" => Type::Text,
            "float32" | "float64" => Type::Float,
            "int" | "int8" | "int16" | "int32" | "int64" | "uint" | "uint8" | "uint16" | "uint32"
            | "uint64" => Type::Int,
            "any" | "error" => {
                let methods: &[&str] = if name == "error" { &["Error"] } else { &[] };
                Type::Interface(
                    self.arena.alloc((&*self.arena.alloc(Interface { methods, embedded: &[] }), scope)),
                )
            }
            _ => return None,
        };
        Some(Value::Type(self.arena.alloc(of)))
    }

    /// What a package declares under a name.
    pub fn member_of(&mut self, package: PackageId, name: &'a str) -> Value<'a> {
        self.global(package, name).map_or(Value::Unknown, |variable| variable.value.get())
    }

    /// It is worked out when it is first named, and unknown while that goes on.
    fn global(&mut self, package: PackageId, name: &'a str) -> Option<&'a Variable<'a>> {
        if let Some(known) = self.globals.get(&(package, name)) {
            return Some(known);
        }
        if !self.program.declares(package, "", name) {
            return None;
        }
        let variable = &*self.arena.alloc(Variable { value: Value::Unknown.into(), born: Region::default() });
        self.globals.insert((package, name), variable);
        let outer = (std::mem::take(&mut self.region), std::mem::take(&mut self.is_skimming));
        let value = self.program.member(package, "", name).and_then(|id| self.declared(id, name));
        (self.region, self.is_skimming) = outer;
        if let Some(value) = value
            && !self.is_spent()
        {
            variable.value.set(value);
        }
        Some(variable)
    }

    pub(super) fn declared(&mut self, id: DeclarationId, name: &'a str) -> Option<Value<'a>> {
        let (file, specs) = self.program.parse(id);
        let mut scope = Scope { file, locals: None };
        self.spend(specs.len() / SMALL_ITEMS_PER_STEP);
        specs.iter().find_map(|spec| match *spec {
            Stmt::Function(function) => Some(Value::Function(self.arena.alloc(Closure { function, scope }))),
            Stmt::Type { name, of, is_alias } => Some(self.declared_type(scope, name, of, is_alias)),
            Stmt::Declare(variables) if variables.names.contains(&name) => {
                self.declare(&mut scope, variables);
                Some(self.local(scope, name)?.value.get())
            }
            _ => None,
        })
    }

    pub(super) fn declared_type(
        &mut self,
        scope: Scope<'a>,
        name: &'a str,
        definition: &'a Expr<'a>,
        is_alias: bool,
    ) -> Value<'a> {
        if is_alias {
            return self.evaluate(scope, *definition);
        }
        let package = self.program.package_of(scope.file);
        let declared =
            self.arena.alloc(Declared { package, name, definition, scope, underlying: Cell::new(None) });
        Value::Type(self.arena.alloc(Type::Declared(declared)))
    }

    pub(super) fn declare(&mut self, scope: &mut Scope<'a>, variables: &Variables<'a>) {
        let mut inner = *scope;
        if let Some(iota) = variables.iota {
            self.bind(&mut inner, "iota", Value::Int(iota));
        }
        let of = variables.of.map(|of| self.type_of(inner, of));
        let values = self.values(inner, variables.values, variables.names.len());
        for (index, name) in variables.names.iter().enumerate() {
            let value = match (of, values.get(index)) {
                (Some(of), Some(&value)) => self.convert(of, value),
                (Some(of), None) => self.zero(of),
                (None, value) => value.copied().unwrap_or(Value::Unknown),
            };
            self.bind(scope, name, value);
        }
    }

    /// Runs a package's `init` functions.
    pub fn initialize(&mut self, package: PackageId) {
        for id in self.program.package(package).initializers.clone() {
            if let Some(function) = self.declared(id, "init") {
                self.call(function, &[]);
            }
        }
    }
}
