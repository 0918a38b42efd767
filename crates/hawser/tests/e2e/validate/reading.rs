//! The reader beside the real kubectl: the same objects, or both refuse.

use futures::{StreamExt, TryStreamExt, stream};

use super::*;

const HEAD: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n";
const SCALARS: &str = "y Y n yes yEs ON off True tRUE ~ Null nULL 0644 0o17 089 0_8 0x1F 0X1f -0x1f +0x1f 0x 0x_1 0b101 \
    -0b11 1_000 _1 1_ +12 -0 1e3 1E+3 12e03 1e 1e18 1e21 1e400 1.0 1. .5 +.5 -.5 ._5 .5_0 1_0.5 -0.0 0.1e-6 1.2.3 + . = << \
    +inf nan 1:30 2001-12-14 2001-12-14T21:59:43Z 9223372036854775807 -9223372036854775808 123456789012 012345678901";

fn json_object(value: &str) -> String {
    format!(r#"{{"apiVersion":"example.com/v1","kind":"Thing","metadata":{{"name":"a"}},"value":{value}}}"#)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn readable() -> Vec<Vec<u8>> {
    let (one, two) = (json_object("1"), json_object("2"));
    let scalars: String = SCALARS.split_whitespace().map(|scalar| format!("- {scalar}\n")).collect();
    let windows = format!("{HEAD}a: |\n  é😀\n  b\nb: \"c\n  d\"\n---\n{HEAD}").replace('\n', "\r\n");
    let texts = [
        format!("{HEAD}a:\n{scalars}"),
        format!("{HEAD}a: [!!str 1, !!int '12', !!float 1, !!binary aGk=, !mine 12, ! 12, !!bool 'yes', !!null '']"),
        format!("{HEAD}a: {{1: a, y: b, 1.5: c, 0x10: d, 1e3: e, 3.14159265359: f, 1e7: g, 0.00001: h, .inf: i}}"),
        format!(
            "{HEAD}a: &a {{p: 1, q: 1}}\nb: &b {{p: 2, r: 2}}\nc: {{p: 0, <<: *a}}\nd: {{<<: *a, p: 0}}\n\
             e: {{<<: [*a, *b]}}\nf: {{<<: *a, <<: *b}}\ng: {{'<<': *a}}\nh: &k key\n*k : [*a, *k]"
        ),
        format!("# first\n---\n---\n{HEAD}  # inside\na: 1 # after\n--- # next\n# only this\n---\n~\n---\n{HEAD}...\n"),
        format!("{HEAD}a: >-\n  b\n  c\n\n  d\ne:\t[f,\ng]\nh: \"\\e\\x41\\u00e9\\\\/\"\ni: |+\n  j\n\nk: |\n  l"),
        format!("{one}{two}\nnull\n{}", json_object("[1.0,\t1e3,\"\\ud83d\\ude00\\/\"]")),
        format!("{one}\n---\n{HEAD}"),
        json_object("[yes, 0644,]"),
        format!("apiVersion: v1\nkind: List\nitems:\n- {one}\n- {two}\n---\napiVersion: v1\nkind: List\nitems: []"),
        "apiVersion: example.com/v1\nkind: ThingList\nitems:\n- metadata: {name: a}".to_owned(),
        format!("\u{feff}{one}"),
        format!("\u{feff}{HEAD}---\n\u{feff}{HEAD}"),
        windows.clone(),
    ];
    let latin1 = [HEAD.as_bytes(), b"a: caf\xe9\n"].concat();
    let encoded = [utf16(&windows, u16::to_le_bytes), utf16(&one, u16::to_be_bytes), latin1];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}

fn unreadable() -> Vec<Vec<u8>> {
    let one = json_object("1");
    let after_head = [
        "a: .inf",
        "a: {~: b}",
        "a: {{ .Values.a }}",
        "a: !!int b",
        "a: {<<: 1}",
        "a: &a [{b: 1}]\nb: {<<: *a}",
        "a: &a [*a]",
        "a: &a 1\n---\nb: *a",
        "a: \"\\/\"",
        "a: b\x01",
        "a:\n\tb: 1",
        "--- {a: b}",
        "---\n[]",
        "---\n{}",
        "items: 3",
    ];
    let others = [
        format!("%YAML 1.1\n---\n{HEAD}"),
        format!("[{one}]"),
        format!("{one}\n{one}\n---\n{HEAD}"),
        format!("kind: List\nitems: [{{apiVersion: v1, kind: List, items: [{one}]}}]"),
    ];
    after_head.map(|rest| format!("{HEAD}{rest}")).into_iter().chain(others).map(String::into_bytes).collect()
}

/// What each made of the bytes; `None` for a refusal.
async fn both(t: &Test, bytes: &[u8]) -> Result<[Option<Vec<Value>>; 2]> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    let path = file.path().to_string_lossy();
    let printed = t
        .kubectl(
            &["patch", "--local", "--type=merge", "-p", "{}", "--show-managed-fields", "-o", "json", "-f", &path],
            "",
        )
        .await?;
    let objects = |text: String| serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
    let ours = hawser_manifests::read(&[file.path().to_owned()]).ok();
    let ours = ours.map(|manifests| manifests.into_iter().map(|manifest| manifest.value).collect());
    Ok([ours, printed.success().ok().map(objects).transpose()?])
}

async fn compare(t: &Test, inputs: Vec<Vec<u8>>, is_readable: bool) -> Result<()> {
    let results: Vec<_> = stream::iter(&inputs).map(|bytes| both(t, bytes)).buffered(2).try_collect().await?;
    for (bytes, [ours, kubectls]) in inputs.iter().zip(results) {
        let text = String::from_utf8_lossy(bytes);
        assert_eq!(kubectls.is_some(), is_readable, "{text}");
        assert_eq!(ours, kubectls, "{text}");
    }
    Ok(())
}

#[tokio::test]
async fn reads_and_refuses_what_kubectl_does() -> Result<()> {
    let t = hawser("field-export").stopped().start().await?;
    compare(&t, readable(), true).await?;
    compare(&t, unreadable(), false).await
}

#[tokio::test]
async fn takes_the_output_of_kubectl_get_and_helm_template() -> Result<()> {
    let t = hawser("field-export").stopped().start().await?;
    let export = EXPORT.replace(", namespace: shop", "");
    t.kubectl(&["apply", "-f", "-"], &export).await?.success()?;
    let mut outputs = Vec::new();
    for format in ["yaml", "json"] {
        outputs.push(t.kubectl(&["get", "fieldexports", "--show-managed-fields", "-o", format], "").await?.success()?);
    }

    let chart = tempfile::tempdir()?;
    std::fs::create_dir(chart.path().join("templates"))?;
    for (name, text) in [
        ("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0"),
        ("templates/export.yaml", &export.replace("name: port", "name: {{ .Release.Name }} ")),
        ("templates/off.yaml", "# Nothing while the value is unset.\n{{ if .Values.on }}kind: Thing{{ end }}"),
    ] {
        std::fs::write(chart.path().join(name), text)?;
    }
    outputs.push(t.plane.admin().helm(&["template", "shop", &chart.path().to_string_lossy()]).await?.success()?);

    for output in &outputs {
        let report = report(output)?;
        assert_eq!((&report["checked"], &report["findings"]), (&json!(1), &json!([])), "{output}");
    }
    compare(&t, outputs.into_iter().map(String::into_bytes).collect(), true).await
}
