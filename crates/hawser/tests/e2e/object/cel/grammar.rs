//! Makes random queries from templates, in which `$` and a letter stand for an expression of one [`Sort`].

use serde_json::{Value, json};

/// What the queries know as `object`.
pub fn target() -> Value {
    json!({
        "zero": 0, "one": 1, "three": 3, "four": 4, "minus": -7, "million": 1_000_000, "big": 9_007_199_254_740_993_i64,
        "half": 0.5, "tiny": 0.000_012_5, "huge": 1e300, "yes": true, "no": false, "unset": null,
        "empty": "", "name": "web-1.a_b", "accented": "é ٣\u{a0}K", "digits": "42", "signs": "a&b{<[-]>}~\n",
        "time": "2026-03-29T00:59:59.25Z", "period": "1h30m",
        "none": [], "numbers": [1, 3, 0.5, 0], "words": ["a", "web", "", "42"], "mixed": [1, "a", null, true, [3], {}],
        "labels": {"a": "web", "web": ""}, "counts": {"a": 3, "b": 0}, "nothing": {},
        "conditions": [{"type": "Ready", "status": "True", "age": 3}, {"type": "Synced"}],
    })
}

/// Expressions of one type. The templates of each list are set apart by `;`.
struct Sort {
    letter: char,
    simple: &'static str,
    compound: &'static str,
}

const SORTS: [Sort; 24] = [
    Sort {
        letter: 'b',
        simple: "true; false; object.yes; object.no; has(object.three); has(object.absent); has(object.unset);
            has(object.labels.a); has(object.name.a); has(object.unset.a); has(object.absent.a); !!object.no;
            dyn(object.absent) == 1; object.three == 3; object.three != 3.0",
        compound: "!$b; !!$b; !!!$b; $b && $b; $b || $b; $b || $b && $b; $b && $b || !$b; $b ? $b : $b;
            $b ? $b : $b ? $b : $b; dyn($a) && $b; $b || dyn($a); dyn($a) ? $b : $b; $b $c $b; $i $c $i; $u $c $u;
            $d $c $d; $d $c $d; $d $c $d; dyn($d) $c dyn($i); dyn($i) $c dyn($u); dyn($u) $c dyn($d); $s $c $s;
            $s $c $s; $y $c $y; $t $c $t; $p $c $p; dyn($a) $c dyn($a); dyn($a) == dyn($a); dyn($a) != null;
            $D == $D; $S != $S; dyn($m) == dyn($m); $d in $D; dyn($i) in $D; $s in $S; $s in dyn($m);
            dyn($i) in dyn($m); dyn($a) in object.mixed; dyn($a) in dyn($a); $s.contains($s); $s.startsWith($s);
            $s.endsWith($s); $s.matches(r'$r'); $s.matches(r'$r$r'); matches($s, r'$r$r$r'); $s.matches(r'$r|^$r$');
            $s.matches(object.empty + '('); $D.all(d, $b); $D.exists(d, $d $c d); $D.exists_one(d, d $c $d);
            $S.all(s, s $c $s); $S.exists(s, $b); $S.exists_one(s, $b); object.labels.all(s, $b);
            object.counts.exists(s, object.counts[s] $c $d); dyn($a).all(x, x != null);
            object.conditions.exists(x, x.status == 'True' && $b); object.conditions.all(x, x.age $c $d);
            object.conditions.exists_one(x, has(x.age) && x.type $c $s); has(dyn($m).a); bool($s);
            type($a) == type($a); type($a) == $T; size(string(dyn($a))) $c $i; [dyn($e) $o dyn($e)].size() == 1;
            dyn($d) $o dyn($u) == 1; dyn($s) $o dyn($d) == 1; [-dyn($a)].size() == 1",
    },
    Sort {
        letter: 'i',
        simple: "0; 1; 1; 2; 3; 3; 4; -1; -7; 0x10; 42; 1000000; 9007199254740993; 9223372036854775807;
            -9223372036854775808; size(object.words); int(object.three)",
        compound: "$i $o $i; $i $o $i $o $i; -$i; --$i; $b ? $i : $i; size($s); $s.size(); size($y); size($D);
            size($m); size(dyn($a)); int($d); int($u); int(dyn($s)); int($t); int(dyn($a)); $t.$g(); $t.$g($z);
            $t.$g($z); $p.getHours(); $p.getMinutes(); $p.getSeconds(); $p.getMilliseconds();
            size(object.labels.filter(s, $b))",
    },
    Sort {
        letter: 'u',
        simple: "0u; 1u; 3u; 4u; 9223372036854775808u; 18446744073709551615u",
        compound: "$u $o $u; uint(dyn($i)); uint(dyn($d)); uint(string($u))",
    },
    Sort {
        letter: 'd',
        simple: "0.0; -0.0; 0.75; 1.0; 3.0; -2.5; .5; 1e3; 1e21; 9223372036854775808.0; object.zero; object.one;
            object.three; object.three; object.four; object.minus; object.million; object.big; object.half;
            object.tiny; object.huge; object.counts.a; object['four']",
        compound: "$d + $d; $d - $d; $d * $d; $d / $d; $d - $d * $d; $d / $d / $d; -$d; $b ? $d : $d; double($i);
            double($u); double(dyn($s)); double(string($d)); $D[$i]; $D[object.one]; $D[object.half]; $D[dyn($u)];
            object.counts[$s]; {1: 0.5, 3: 3.0}[dyn($d)]; {1u: 0.5, 3u: 3.0}[dyn($i)]",
    },
    Sort {
        letter: 's',
        simple: r#"''; 'a'; "web"; '42'; '-7'; '1e3'; '1e999'; 'inf'; 'true'; 'T'; '3'; '\u00e9'; '\x41\101\t'; r'\d';
            '''a'b'''; '\U0001F600'; object.empty; object.name; object.name; object.accented; object.digits;
            object.signs; object.labels.a; object.conditions[0].type"#,
        compound: "$s + $s; $b ? $s : $s; string($i); string($u); string($d); string($d); string($b); string(dyn($y));
            string($t); string($p); $S[$i]; object.labels[$s]",
    },
    Sort { letter: 'y', simple: r"b''; b'a'; b'\xff'; b'\303\251'; b'é'", compound: "$y + $y; bytes($s)" },
    Sort {
        letter: 't',
        simple: "$n; $n; $n; $n; timestamp('0001-01-02T00:00:00Z'); timestamp('9999-12-30T23:59:59Z');
            timestamp(object.empty + '2026-02-30T00:00:00Z')",
        compound: "$t + $p; $p + $t; $t - $p; timestamp($i / 1000); timestamp(string($t)); timestamp(dyn($s))",
    },
    // Times that lie close together, since hawser has durations that are too long for Go.
    Sort {
        letter: 'n',
        simple: "timestamp(object.time); timestamp('2024-02-29T23:30:00-08:00'); timestamp('1969-12-31T23:59:59.5Z');
            timestamp('2027-01-01T00:00:00.123456789+05:30')",
        compound: "",
    },
    Sort {
        letter: 'p',
        simple: "duration(object.period); duration('0'); duration('1s'); duration('-1.5h'); duration('+.25ms');
            duration('1m1us1ns'); duration('200000h'); duration('100.000000001s'); duration(object.empty + '1d')",
        compound: "$p + $p; $p - $p; $n - $n; duration(string($p)); duration(string($i % 9999) + 's');
            duration(dyn($s))",
    },
    Sort {
        letter: 'D',
        simple: "object.numbers; object.numbers; object.none; [1.0, 3.0]",
        compound: "[dyn($d), dyn($d)]; $D + $D; $D.map(d, $d * d); $D.map(d, d $c $d, $d); $D.filter(d, $b);
            $S.map(s, double(size(s))); object.conditions.map(x, x.age)",
    },
    Sort {
        letter: 'S',
        simple: "object.words; object.none; ['a', 'web']",
        compound: "[dyn($s)]; $S + $S; $S.map(s, s + $s); $S.filter(s, s $c $s); $D.map(d, string(d));
            object.conditions.map(x, x.type)",
    },
    Sort {
        letter: 'm',
        simple: "object.labels; object.counts; object.nothing; {'a': 3, 'b': 0}; {1: 'a', 3: 'b'}; {1u: 'a', 3u: 'b'}",
        compound: "{'a': dyn($d), 'b': dyn($i)}; {string($s): $a}; {$i: $s}; {bool($b): 1}",
    },
    // Anything.
    Sort {
        letter: 'a',
        simple: "null; object.unset; object.mixed; object.three; object.name; object.absent; object.name.a; 3; true",
        compound: "$d; $e; $e",
    },
    // Anything but a double, since hawser answers some arithmetic on those that is an error in Go.
    Sort { letter: 'e', simple: "null; 3; 3u; 'a'; [1]", compound: "$b; $i; $u; $s; $y; $t; $p; $D; $m" },
    // Arithmetic that mixes the target's whole numbers with ints.
    Sort { letter: 'w', simple: "$W; $W; $W; $I", compound: "$w $o $w; $w $o $w; $w $o $w $o $w; -$w" },
    Sort {
        letter: 'W',
        simple: "object.zero; object.one; object.three; object.four; object.minus; object.million; object.big",
        compound: "",
    },
    Sort { letter: 'I', simple: "0; 1; 2; 3; 100; -1; size(object.words)", compound: "" },
    Sort { letter: 'c', simple: "==; !=; <; <=; >; >=", compound: "" },
    Sort { letter: 'o', simple: "+; -; *; /; %", compound: "" },
    Sort { letter: 'T', simple: "int; uint; double; string; bool; bytes; list; map; null_type; type", compound: "" },
    Sort {
        letter: 'g',
        simple: "getFullYear; getMonth; getDayOfYear; getDayOfMonth; getDate; getDayOfWeek; getHours; getMinutes;
            getSeconds; getMilliseconds",
        compound: "",
    },
    Sort {
        letter: 'z',
        simple: "'UTC'; '+05:30'; '-00:30'; '11:00'; 'Europe/Oslo'; 'America/Los_Angeles'; 'Nowhere/Known'",
        compound: "",
    },
    // A piece of a regular expression.
    Sort {
        letter: 'r',
        simple: r"a; web; .; .*; ^; $R; $R; $R+; $R*; $R?; $R{2}; ^$R{1,3}; \b; \B; (?i)k; (a|4); \.; \<; \>; a{; b{,2};
            \Q.a\E; \141; \x61; \n; (?s).; \z; (?m)^; \}",
        compound: "",
    },
    Sort {
        letter: 'R',
        simple: r"\d; \D; \w; \W; \s; \S; \pL; \p{Nd}; \p{^L}; [a-z]; [^a-z]; [\d_]; [^\w]; [\w-.]; [a&&b]; [+--]; [a~~b];
            []a]; [[a]; [a-]; [[:alpha:]]; [[:^digit:]]; [\x{e9}]",
        compound: "",
    },
];

pub struct Generator(fastrand::Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A query that hawser must answer exactly as Go does.
    pub fn standard_query(&mut self) -> String {
        let (template, depth) = (self.pick(SORTS[0].compound), self.0.u32(1..=3));
        self.expand(template, depth, "")
    }

    pub fn mixed_arithmetic(&mut self) -> String {
        self.expand("$w $c $I", 3, "")
    }

    fn pick(&mut self, templates: &'static str) -> &'static str {
        self.0.choice(Vec::from_iter(templates.split(';'))).unwrap_or_default().trim()
    }

    /// `variables` are those of the enclosing macros. Each is named by the letter of its sort.
    fn expand(&mut self, template: &str, depth: u32, variables: &str) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        let (mut variables, mut last_piece) = (variables.to_owned(), text.clone());
        for piece in pieces {
            variables.extend(['d', 's'].into_iter().filter(|letter| last_piece.contains(&format!("({letter}, "))));
            text += &match SORTS.iter().find(|sort| piece.starts_with(sort.letter)) {
                Some(sort) => self.expression(sort, depth, &variables) + &piece[1..],
                None => format!("${piece}"),
            };
            last_piece = piece.to_owned();
        }
        text
    }

    fn expression(&mut self, sort: &Sort, depth: u32, variables: &str) -> String {
        if variables.contains(sort.letter) && self.0.bool() {
            return sort.letter.to_string();
        }
        let is_compound = depth > 0 && !sort.compound.is_empty() && self.0.u8(..3) > 0;
        let template = self.pick(if is_compound { sort.compound } else { sort.simple });
        let text = self.expand(template, depth.saturating_sub(1), variables);
        if is_compound || (sort.letter == 'b' && text.contains(' ')) { format!("({text})") } else { text }
    }
}
