//! Strings, heredocs and template files. They are cut into pieces first, since `~` and `<<-` work on those.

use super::parser::{Parsed, Parser};
use super::{Expression, Iteration, Kind, Part};

/// What ends a template.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending<'m> {
    Quote,
    Marker(&'m str),
    Text,
}

enum Piece {
    /// Outside quotes, it is at most one line.
    Literal(String),
    Interpolation(Expression),
    If(Expression),
    For(Iteration),
    Closing(Closing),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Closing {
    Else,
    EndIf,
    EndFor,
}

impl Parser<'_> {
    pub(super) fn whole_template(mut self) -> Parsed<Expression> {
        let pieces = self.pieces(Ending::Text)?;
        let parts = self.join(pieces)?;
        Ok(self.finish(0, Kind::Template(parts.into())))
    }

    pub(super) fn quoted(&mut self) -> Parsed<Kind> {
        self.expect("\"")?;
        let pieces = self.pieces(Ending::Quote)?;
        Ok(match &pieces[..] {
            [] => Kind::Text("".into()),
            [Piece::Literal(text)] => Kind::Text(text.into()),
            _ => Kind::Template(self.join(pieces)?.into()),
        })
    }

    pub(super) fn heredoc(&mut self) -> Parsed<Kind> {
        self.expect("<<")?;
        let is_flush = self.take("-");
        let marker = self.name("the marker of a heredoc")?;
        let Some(rest) = self.rest().trim_start_matches('\r').strip_prefix('\n') else {
            return self.expected("a new line");
        };
        self.go_to(rest);
        let mut pieces = self.pieces(Ending::Marker(&marker))?;
        if is_flush {
            unindent(&mut pieces);
        }
        Ok(Kind::Template(self.join(pieces)?.into()))
    }

    fn pieces(&mut self, ending: Ending) -> Parsed<Vec<Piece>> {
        let mut pieces = Vec::new();
        let (mut is_line_start, mut strips_next) = (true, false);
        while !self.ends(ending, is_line_start)? {
            if starts_sequence(self.rest()) {
                if let (Some(b'~'), Some(Piece::Literal(before))) =
                    (self.rest().as_bytes().get(2), pieces.last_mut())
                {
                    before.truncate(before.trim_end().len());
                }
                let (piece, strips) = self.nested(true, Self::sequence)?;
                (is_line_start, strips_next) = (false, strips);
                pieces.push(piece);
            } else {
                let text = self.literal(ending == Ending::Quote)?;
                is_line_start = text.ends_with('\n');
                pieces.push(Piece::Literal(if strips_next { text.trim_start().to_owned() } else { text }));
                strips_next = false;
            }
        }
        Ok(pieces)
    }

    /// Takes the ending, if it comes next.
    fn ends(&mut self, ending: Ending, is_line_start: bool) -> Parsed<bool> {
        let rest = self.rest();
        let after = match ending {
            Ending::Text => return Ok(rest.is_empty()),
            Ending::Quote if rest.is_empty() || rest.starts_with('\n') => {
                return self.expected("a closing quote");
            }
            Ending::Quote => rest.strip_prefix('"'),
            Ending::Marker(_) if rest.is_empty() => return self.expected("the marker that ends a heredoc"),
            Ending::Marker(marker) if is_line_start && rest.lines().next().map(str::trim) == Some(marker) => {
                rest.trim_start().strip_prefix(marker)
            }
            Ending::Marker(_) => None,
        };
        Ok(after.map(|after| self.go_to(after)).is_some())
    }

    /// What `${` or `%{` opens, and whether it strips the blanks that follow it.
    fn sequence(&mut self) -> Parsed<(Piece, bool)> {
        let is_directive = self.rest().starts_with('%');
        self.offset += "${".len();
        self.take("~");
        let piece = if is_directive { self.directive()? } else { Piece::Interpolation(self.expression()?) };
        let strips_next = self.take("~");
        self.expect("}")?;
        Ok((piece, strips_next))
    }

    fn directive(&mut self) -> Parsed<Piece> {
        const KEYWORDS: &str = "`if`, `else`, `endif`, `for` or `endfor`";
        Ok(match self.name(KEYWORDS)?.as_str() {
            "if" => Piece::If(self.expression()?),
            "for" => Piece::For(self.iteration()?),
            "else" => Piece::Closing(Closing::Else),
            "endif" => Piece::Closing(Closing::EndIf),
            "endfor" => Piece::Closing(Closing::EndFor),
            _ => return self.expected(KEYWORDS),
        })
    }

    fn literal(&mut self, is_quoted: bool) -> Parsed<String> {
        let mut text = String::new();
        loop {
            let rest = self.rest();
            let (plain, rest) = rest.split_at(rest.find(['$', '%', '"', '\\', '\n']).unwrap_or(rest.len()));
            text.push_str(plain);
            self.go_to(rest);
            match rest.as_bytes() {
                [] | [b'$' | b'%', b'{', ..] => return Ok(text),
                [b'"' | b'\n', ..] if is_quoted => return Ok(text),
                [b'\\', ..] if is_quoted => text.push(self.escape()?),
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                    text.push_str(&rest[1..3]);
                    self.offset += 3;
                }
                &[sign, ..] => {
                    text.push(sign.into());
                    self.offset += 1;
                    if sign == b'\n' {
                        return Ok(text);
                    }
                }
            }
        }
    }

    fn escape(&mut self) -> Parsed<char> {
        let rest = self.rest();
        let code =
            |end| (rest.get(2..end).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)), end);
        let (escaped, length) = match rest.as_bytes().get(1) {
            Some(b'n') => (Some('\n'), 2),
            Some(b'r') => (Some('\r'), 2),
            Some(b't') => (Some('\t'), 2),
            Some(&sign @ (b'"' | b'\\')) => (Some(sign.into()), 2),
            Some(b'u') => code(r"\u0000".len()),
            Some(b'U') => code(r"\U00000000".len()),
            _ => (None, 0),
        };
        let Some(escaped) = escaped else { return self.expected("an escape sequence") };
        self.offset += length;
        Ok(escaped)
    }

    fn join(&mut self, pieces: Vec<Piece>) -> Parsed<Vec<Part>> {
        match self.parts(&mut pieces.into_iter())? {
            (parts, None) => Ok(parts),
            (_, Some(_)) => self.expected("an `if` or `for` before the directive that ends it"),
        }
    }

    /// The parts up to the first closing directive that they do not open.
    fn parts(&mut self, pieces: &mut impl Iterator<Item = Piece>) -> Parsed<(Vec<Part>, Option<Closing>)> {
        let mut parts = Vec::new();
        while let Some(piece) = pieces.next() {
            let mut body = || self.deeper(|parser| parser.parts(pieces));
            match piece {
                Piece::Literal(text) if let Some(Part::Literal(before)) = parts.last_mut() => {
                    before.push_str(&text)
                }
                Piece::Literal(text) => parts.push(Part::Literal(text)),
                Piece::Interpolation(expression) => parts.push(Part::Interpolation(expression)),
                Piece::If(condition) => {
                    let (if_true, closing) = body()?;
                    let otherwise =
                        if closing == Some(Closing::Else) { body()? } else { (Vec::new(), closing) };
                    let (if_false, Some(Closing::EndIf)) = otherwise else { return self.expected("`endif`") };
                    parts.push(Part::If(Box::new((condition, [if_true, if_false]))));
                }
                Piece::For(iteration) => {
                    let (each, Some(Closing::EndFor)) = body()? else { return self.expected("`endfor`") };
                    parts.push(Part::For(Box::new((iteration, each))));
                }
                Piece::Closing(closing) => return Ok((parts, Some(closing))),
            }
        }
        Ok((parts, None))
    }
}

fn starts_sequence(text: &str) -> bool {
    text.starts_with("${") || text.starts_with("%{")
}

/// Takes from each line the blanks that all lines start with. Lines of blanks alone do not count.
fn unindent(pieces: &mut [Piece]) {
    let (mut indent, mut lines, mut is_line_start) = (usize::MAX, Vec::new(), true);
    for piece in pieces {
        let ends_line = matches!(piece, Piece::Literal(text) if text.ends_with('\n'));
        match piece {
            _ if !is_line_start => {}
            Piece::Literal(text) if ends_line && text.trim().is_empty() => {}
            Piece::Literal(text) => {
                indent = indent.min(text.len() - text.trim_start_matches([' ', '\t']).len());
                lines.push(text);
            }
            _ => indent = 0,
        }
        is_line_start = ends_line;
    }
    lines.into_iter().for_each(|line| drop(line.drain(..indent)));
}
