//! The functions that a program may call. Each depends on its input and arguments alone: none reads the
//! environment, a file, the clock or the time zone, writes anywhere or ends the process.

use jaq_core::Bind;

/// The one predefined variable, which is empty.
pub const ENV: &str = "$ENV";

/// Names, by number of arguments.
const ALLOWED: [&str; 4] = [
    "@base64 @base64d @csv @html @json @sh @text @tsv @uri @urid abs add all any arrays ascii_downcase ascii_upcase
    booleans combinations empty env error explode false finites first flatten from_entries fromjson implode infinite
    isfinite isinfinite isnan isnormal iterables keys keys_unsorted last leaf_paths length ltrim max min nan normals
    not null nulls numbers objects paths recurse reverse rtrim scalars sort strings to_entries toboolean tojson
    tonumber tostring transpose trim true type unique utf8bytelength values
    fromdate fromdateiso8601 gmtime mktime todate todateiso8601
    acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp10 exp2 expm1 fabs floor log log10 log1p log2 rint
    round sin sinh sqrt tan tanh trunc",
    "IN INDEX add all any bsearch capture combinations contains del delpaths endswith error first flatten getpath
    group_by has in index indices inside isempty join last ltrimstr map map_values match max_by min_by nth path paths
    pick range recurse repeat rindex rtrimstr scan select sort_by split splits startswith test unique_by walk
    with_entries
    strftime strptime",
    "IN INDEX all any capture gsub limit match nth range recurse scan setpath skip split splits sub test until while
    atan2 fmax fmin fmod pow",
    "gsub range sub",
];

pub fn signatures<'a>() -> impl Iterator<Item = (&'a str, Box<[Bind]>, ())> {
    ALLOWED.iter().enumerate().flat_map(|(arity, names)| {
        names.split_whitespace().map(move |name| (name, vec![Bind::Fun(()); arity].into(), ()))
    })
}
