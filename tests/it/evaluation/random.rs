//! Expressions from a grammar, the same on every run. Most are well typed.

/// Each kind of expression has a letter, its plain forms, and those with holes. `@` and a letter make a hole.
///
/// The last plain form of each kind is one that OpenTofu evaluates, and of which only the type is known here.
const GRAMMAR: [(char, &[&str], &[&str]); 5] = [
    (
        'S',
        &[
            r#""""#,
            r#""a""#,
            r#""a,b""#,
            r#""1""#,
            r#""true""#,
            r#"" Ab c ""#,
            "local.barn.name",
            r#"base64decode("YQ==")"#,
        ],
        &[
            r#""${@S}-${@N}""#,
            r#""%{if @B}y%{else}${@S}%{endif}""#,
            "(@B ? @S : @A)",
            "coalesce(@S, @S)",
            r#"format("%s:%d", @S, @N)"#,
            "join(@S, @L)",
            "jsonencode(@A)",
            "lookup(@M, @S, @S)",
            "lower(@S)",
            "replace(@S, @S, @S)",
            "substr(@S, @N, @N)",
            "title(@S)",
            "tostring(@A)",
            "trim(@S, @S)",
            "trimprefix(@S, @S)",
            "try(@M[@S], @S)",
            "element(@L, @N)",
        ],
    ),
    (
        'N',
        &["0", "1", "2", "-1", "2.5", "var.sizes.a", "pow(2, 1)"],
        &[
            "(@N + @N)",
            "(@N * @N)",
            "(@N - @N)",
            "(@N % 2)",
            "(@B ? @N : @N)",
            "ceil(@N)",
            "index(@L, @A)",
            "length(@A)",
            "max(@N, @N)",
            "sum(@L)",
            "tonumber(@A)",
        ],
    ),
    (
        'B',
        &["true", "false", r#"fileexists("no such file")"#],
        &[
            "!@B",
            "(@B && @B)",
            "(@B || @B)",
            "(@A == @A)",
            "(@L != @L)",
            "(@N < @N)",
            "alltrue([@B, @B])",
            "can(@A)",
            "contains(@L, @A)",
            "startswith(@S, @S)",
            "tobool(@A)",
        ],
    ),
    (
        'L',
        &[
            "[]",
            "[1, 2]",
            r#"["b", "a", ""]"#,
            "var.names",
            "var.mixed",
            "var.stalls",
            r#"cidrsubnets("10.0.0.0/8", 1, 1)"#,
        ],
        &[
            "[@A, @A]",
            "(@B ? @L : @L)",
            "[for x in @L : x if @B]",
            "[for k, v in @M : [k, v]]",
            "@A[*]",
            "chunklist(@L, @N)",
            "coalescelist(@L, @L)",
            "compact(@L)",
            "concat(@L, @L)",
            "distinct(@L)",
            "flatten([@L, @A])",
            "keys(@M)",
            "range(@N)",
            "reverse(@L)",
            "setproduct(@L, @L)",
            "setsubtract(@L, @L)",
            "setunion(@L, @L)",
            "slice(@L, 0, @N)",
            "sort(@L)",
            "split(@S, @S)",
            "tolist(@L)",
            "toset(@L)",
            "values(@M)",
        ],
    ),
    (
        'M',
        &["{}", r#"{ a = "x", b = 1 }"#, "var.sizes", "local.barn", r#"yamldecode("a: 1")"#],
        &[
            "{ a = @A, (@S) = @A }",
            "(@B ? @M : @M)",
            "{ for x in @L : x => @A }",
            "{ for k, v in @M : @S => v... }",
            "merge(@M, @M)",
            "tomap(@M)",
            "zipmap(@L, @L)",
        ],
    ),
];

pub fn expressions(count: usize) -> Vec<String> {
    let mut random = Random(0x9E37_79B9_7F4A_7C15);
    (0..count).map(|index| random.expression('A', 1 + index % 3)).collect()
}

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    /// Any other letter than those of the grammar stands for any kind.
    fn expression(&mut self, kind: char, depth: usize) -> String {
        if self.below(40) == 0 {
            return "null".to_owned();
        }
        let wanted = GRAMMAR.iter().find(|(letter, ..)| *letter == kind).filter(|_| self.below(20) > 0);
        let &(_, plain, with_holes) = wanted.unwrap_or_else(|| &GRAMMAR[self.below(GRAMMAR.len())]);
        let forms = if depth == 0 { plain } else { with_holes };
        let mut pieces = forms[self.below(forms.len())].split('@');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let depth = self.below(depth);
            text += &self.expression(piece.chars().next().unwrap(), depth);
            text += &piece[1..];
        }
        text
    }
}
