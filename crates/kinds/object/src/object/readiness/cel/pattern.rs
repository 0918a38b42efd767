//! Regular expressions in RE2's syntax, which CEL uses.
//!
//! The `regex` crate reads some of the same patterns differently: its `\d`, `\s`, `\w` and `\b` know all of Unicode, and
//! it gives a meaning to `\<`, `{`, and to `[`, `&&`, `--` and `~~` in a class. So a pattern is rewritten first.

use regex::{Regex, escape};

use super::fault::Fault;

/// Compiled patterns are large, so only a few are kept.
const KEPT: usize = 8;
/// The names in classes like `[[:alpha:]]`. The crate would take any other for a class of its letters.
const CLASS_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

/// The patterns last used, so that a loop does not compile its pattern for each item.
#[derive(Default)]
pub struct Patterns(Vec<(String, Regex)>);

impl Patterns {
    pub fn matches(&mut self, text: &str, pattern: &str) -> Result<bool, Fault> {
        if let Some((_, regex)) = self.0.iter().find(|(known, _)| known == pattern) {
            return Ok(regex.is_match(text));
        }
        let regex = Rewriter(pattern).rewrite().and_then(|it| Regex::new(&it).ok()).ok_or(Fault::BadPattern)?;
        let is_match = regex.is_match(text);
        self.0.truncate(KEPT - 1);
        self.0.insert(0, (pattern.to_owned(), regex));
        Ok(is_match)
    }
}

/// One character or escape, rewritten.
enum Atom {
    Character(String),
    /// Such as `\d`. It cannot start a range.
    Class(String),
}

impl Atom {
    fn literal(character: char) -> Self {
        Self::Character(format!(r"\x{{{:x}}}", u32::from(character)))
    }

    fn text(&self) -> &str {
        let (Self::Character(text) | Self::Class(text)) = self;
        text
    }
}

/// The part of a pattern that is yet to be read. Its methods give `None` for a pattern that is invalid.
struct Rewriter<'a>(&'a str);

impl<'a> Rewriter<'a> {
    fn rewrite(mut self) -> Option<String> {
        let mut rewritten = String::new();
        while let Some(character) = self.character() {
            match character {
                '\\' if self.skip("Q") => {
                    let (quoted, rest) = self.0.split_once(r"\E").unwrap_or((self.0, ""));
                    self.0 = rest;
                    rewritten += &escape(quoted);
                }
                '\\' => rewritten += self.escaped()?.text(),
                '[' => rewritten += &self.class()?,
                '{' if !self.is_at_count() => rewritten += r"\{",
                other => rewritten.push(other),
            }
        }
        Some(rewritten)
    }

    /// Whether the rest of `{2}`, `{2,}` or `{2,5}` follows.
    fn is_at_count(&self) -> bool {
        let is_number = |text: &str| text.parse::<u32>().is_ok_and(|number| number.to_string() == text);
        self.0.split_once('}').is_some_and(|(count, _)| {
            let (least, most) = count.split_once(',').unwrap_or((count, ""));
            is_number(least) && (most.is_empty() || is_number(most))
        })
    }

    /// Reads what follows `[`. A `]` that comes first is a member.
    fn class(&mut self) -> Option<String> {
        let start = if self.skip("^") { "[^" } else { "[" };
        let mut members = String::new();
        while members.is_empty() || !self.skip("]") {
            let member = self.member()?;
            members += member.text();
            if matches!(member, Atom::Character(_)) && !self.0.starts_with("-]") && self.skip("-") {
                members.push('-');
                members += self.member()?.text();
            }
        }
        Some(format!("{start}{members}]"))
    }

    fn member(&mut self) -> Option<Atom> {
        if self.0.starts_with("[:")
            && let Some(named) = self.through(":]")
        {
            let is_known = CLASS_NAMES.contains(&named.trim_matches(['[', ':', '^', ']']));
            return is_known.then(|| Atom::Class(named.to_owned()));
        }
        match self.character()? {
            '\\' => self.escaped(),
            other => Some(Atom::literal(other)),
        }
    }

    /// Reads what follows a backslash.
    fn escaped(&mut self) -> Option<Atom> {
        let class = |text: &str| Atom::Class(text.to_owned());
        let digits = self.0.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
        if digits > 1 || self.0.starts_with('0') {
            return char::from_u32(u32::from_str_radix(self.take(digits)?, 8).ok()?).map(Atom::literal);
        }
        Some(match self.character()? {
            'd' => class("[0-9]"),
            'D' => class("[^0-9]"),
            's' => class(r"[\t\n\f\r ]"),
            'S' => class(r"[^\t\n\f\r ]"),
            'w' => class("[0-9A-Za-z_]"),
            'W' => class("[^0-9A-Za-z_]"),
            letter @ ('b' | 'B') => Atom::Class(format!(r"(?-u:\{letter})")),
            letter @ ('p' | 'P') if self.skip("{^") => {
                Atom::Class(format!(r"\{}{{{}", if letter == 'p' { 'P' } else { 'p' }, self.through("}")?))
            }
            letter @ ('p' | 'P') => Atom::Class(format!(r"\{letter}{}", self.argument(1)?)),
            'x' => Atom::Character(format!(r"\x{}", self.argument(2)?)),
            'u' => Atom::Character(format!(r"\u{}", self.argument(4)?)),
            other if other.is_ascii_alphanumeric() => Atom::Character(format!(r"\{other}")),
            other => Atom::literal(other),
        })
    }

    /// Text in braces, or else of this length.
    fn argument(&mut self, length: usize) -> Option<&'a str> {
        if self.0.starts_with('{') { self.through("}") } else { self.take(length) }
    }

    fn character(&mut self) -> Option<char> {
        let character = self.0.chars().next()?;
        self.take(character.len_utf8()).map(|_| character)
    }

    fn skip(&mut self, text: &str) -> bool {
        self.0.starts_with(text) && self.take(text.len()).is_some()
    }

    fn through(&mut self, end: &str) -> Option<&'a str> {
        self.take(self.0.find(end)? + end.len())
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }
}
