//! The syntax of Go, less all that does not bear on values. Types are expressions too, as the grammar cannot tell them apart.

mod expressions;
mod literals;
pub mod outline;
mod parser;
mod statements;

pub use literals::unquote;
pub use parser::Parser;

#[derive(Clone, Copy)]
pub enum Expr<'a> {
    /// Such as a channel, or an imaginary number.
    Unknown,
    Name(&'a str),
    Text(&'a str),
    Int(i64),
    Float(f64),
    Select(&'a Expr<'a>, &'a str),
    /// Also a generic with its type arguments.
    Index(&'a Expr<'a>, &'a [Expr<'a>]),
    Slice(&'a Expr<'a>, &'a [Option<Expr<'a>>; 2]),
    Call(&'a Invocation<'a>),
    /// `*` is also a pointer type.
    Unary(&'a str, &'a Expr<'a>),
    Binary(&'a str, &'a [Expr<'a>; 2]),
    /// A value, and the type that it is said to have.
    Assert(&'a [Expr<'a>; 2]),
    /// An inner literal may leave its type out.
    Composite(Option<&'a Expr<'a>>, &'a [Element<'a>]),
    Function(&'a Function<'a>),
    /// With the type of its values.
    MapType(&'a Expr<'a>),
    SliceType(&'a Expr<'a>),
    StructType(&'a [StructField<'a>]),
    InterfaceType(&'a Interface<'a>),
    FunctionType,
}

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub function: Expr<'a>,
    pub arguments: &'a [Expr<'a>],
    /// The last argument is followed by `...`.
    pub is_spread: bool,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub key: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct StructField<'a> {
    pub name: &'a str,
    pub of: Expr<'a>,
    pub is_embedded: bool,
}

pub struct Interface<'a> {
    pub methods: &'a [&'a str],
    pub embedded: &'a [Expr<'a>],
}

pub struct Function<'a> {
    pub receiver: Option<Parameter<'a>>,
    pub type_parameters: &'a [Parameter<'a>],
    pub parameters: &'a [Parameter<'a>],
    pub results: &'a [Parameter<'a>],
    pub body: Body<'a>,
}

/// Most functions are only named and never called, so their bodies are left as text until then.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Parsed(&'a [Stmt<'a>]),
    /// With its braces.
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    /// It is empty if there is none.
    pub name: &'a str,
    pub of: Expr<'a>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Expr(Expr<'a>),
    /// `var`, `const` and `:=`.
    Declare(&'a Variables<'a>),
    Type {
        name: &'a str,
        of: &'a Expr<'a>,
        is_alias: bool,
    },
    Function(&'a Function<'a>),
    /// `a += b` and `a++` are spelled out.
    Assign {
        targets: &'a [Expr<'a>],
        values: &'a [Expr<'a>],
    },
    Return(&'a [Expr<'a>]),
    Block(&'a [Stmt<'a>]),
    /// `if` and `switch`. What they start with stands before them, in a block around both.
    Choice(&'a Choice<'a>),
    Loop(&'a Loop<'a>),
    Break(Option<&'a str>),
    Continue(Option<&'a str>),
    Defer(Expr<'a>),
}

pub struct Variables<'a> {
    pub names: &'a [&'a str],
    pub of: Option<Expr<'a>>,
    pub values: &'a [Expr<'a>],
    /// The place of constants in their group.
    pub iota: Option<i64>,
}

pub struct Choice<'a> {
    pub subject: Subject<'a>,
    pub cases: &'a [Case<'a>],
    pub otherwise: &'a [Stmt<'a>],
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// An `if`, which `break` does not leave.
    Condition,
    Value(Expr<'a>),
    TypeOf {
        value: Expr<'a>,
        alias: &'a str,
    },
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub tests: &'a [Expr<'a>],
    pub body: &'a [Stmt<'a>],
}

pub struct Loop<'a> {
    pub label: Option<&'a str>,
    pub head: Head<'a>,
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy)]
pub enum Head<'a> {
    While {
        condition: Expr<'a>,
        update: &'a [Stmt<'a>],
    },
    /// The targets are new variables, unless they are assigned.
    Range {
        targets: &'a [Expr<'a>],
        are_assigned: bool,
        over: Expr<'a>,
    },
}
