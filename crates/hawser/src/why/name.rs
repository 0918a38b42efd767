//! Reads KIND/NAME as kubectl does.

use hawser_engine::{Definition, TypeRef};

use crate::arguments::Usage;

/// The kinds that the text may mean, since two API groups have an Object, and the name.
pub fn parse<'a>(text: &'a str, definitions: &[Definition]) -> Result<(Vec<TypeRef>, &'a str), Usage> {
    let parts = text.split_once('/').filter(|(_, name)| !name.is_empty() && !name.contains('/'));
    let (written, name) = parts.ok_or_else(|| Usage(format!("'{text}' is not KIND/NAME; give a namespace with -n")))?;
    let written = written.to_lowercase();
    let (kind, group) = written.split_once('.').map_or((&*written, None), |(kind, group)| (kind, Some(group)));
    let is_meant = |definition: &&Definition| {
        let names = (definition.crd)().spec.names;
        let mut spellings =
            [names.kind.to_lowercase(), names.plural].into_iter().chain(names.short_names.unwrap_or_default());
        group.is_none_or(|group| group == definition.group) && spellings.any(|spelling| spelling == kind)
    };
    let types: Vec<_> = definitions.iter().filter(is_meant).map(|it| TypeRef::preferred(&it.group, &it.kind)).collect();
    if types.is_empty() {
        return Err(Usage(format!("'{written}' is not one of hawser's kinds; `hawser crds` prints them")));
    }
    Ok((types, name))
}
