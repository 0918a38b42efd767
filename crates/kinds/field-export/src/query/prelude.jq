# Laid over jaq's library, where that lacks a function of jq's or would export another value.

def env: {};

def join($separator):
  map(if . == null then "" elif isarray or isobject then error else tostring end)
  | reduce .[1:][] as $item (.[0] // ""; . + $separator + $item);

def ltrimstr($prefix): if isstring and ($prefix | isstring) and startswith($prefix) then .[($prefix | length):] end;
def rtrimstr($suffix):
  if isstring and ($suffix | isstring) and endswith($suffix) then .[:length - ($suffix | length)] end;

def from_entries:
  map({(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}) | add // {};
def with_entries(change): [to_entries[] | change] | from_entries;

def leaf_paths: paths(scalars);
def IN(wanted; among): isempty(among as $one | wanted | select(. == $one)) | not;
def IN(among): IN(.; among);
def INDEX(rows; name): [rows | {(name | tostring): .}] | add // {};
def INDEX(name): INDEX(.[]; name);

def _replace($old; $new): . / $old | join($new);
def @csv: map(if isstring then "\"" + _replace("\""; "\"\"") + "\"" end) | join(",");
def @tsv:
  map(if isstring then _replace("\\"; "\\\\") | _replace("\t"; "\\t") | _replace("\n"; "\\n") | _replace("\r"; "\\r") end)
  | join("\t");

# A key that is missing stays missing, instead of becoming the three bytes that "null" decodes to.
def @base64d: if . != null then tostring | . + ["", "", "==", "="][length % 4] | decode_base64 end;
