//! Finds the other objects that name the same attachment, however they spell its project.

use std::collections::BTreeSet;

use hawser_engine::{Address, Ownership, Phase, Problem, Reader, Stake, Subject, TypeRef};

use crate::api::ComputeServiceAttachment;
use crate::google::Compute;
use crate::kind::Attachments;
use crate::link::{Link, is_number};
use crate::memo::Memo;
use crate::observe::Cloud;
use crate::plan::resource;
use crate::references::{Referents, Sort, Target};
use crate::report::Reason;

/// The attachment that the object has acted on, or else the one that its spec names.
pub fn stake(object: &ComputeServiceAttachment) -> Option<Stake> {
    let held = object.managed().or_else(|| Memo::of(object).attachment_being_written().cloned());
    match held {
        Some(link) => Some(Stake::new(resource(link), true)),
        None => as_named(object).map(|named| Stake::new(named, false)),
    }
}

/// Lists an object by region and name alone, if neither its status nor its spec has the id of its project. Only a
/// read of its Project object or of Google shows which project it means.
pub fn claim(object: &ComputeServiceAttachment) -> Option<String> {
    let project = object.spec.project_ref.target(Sort::Project, object);
    let has_id = object.managed().is_some() || matches!(project, Ok(Target::External(id)) if !is_number(id));
    (!has_id).then(|| namesake_key(object.region(), object.cloud_name()))
}

fn namesake_key(region: &str, name: &str) -> String {
    format!("{region}/{name}")
}

fn as_named(object: &ComputeServiceAttachment) -> Option<String> {
    let (region, name) = (object.region(), object.cloud_name());
    match object.spec.project_ref.target(Sort::Project, object).ok()? {
        Target::External(project) => Link::new(project, region, name).map(resource),
        Target::Named(project) => Some(resource(format!("{name} in {region} of {project}"))),
    }
}

pub async fn ownership(
    subject: &Subject<ComputeServiceAttachment>,
    referents: &Referents,
    cloud: &Cloud,
    reader: &Reader,
    compute: &Compute,
) -> Result<Ownership, Problem<Reason>> {
    let (object, link) = (&subject.object, &cloud.link);
    let projects = project_spellings(object, referents, cloud);
    let in_project = |project: &str| Link { project: project.to_owned(), ..link.clone() };
    let mut spellings: Vec<String> = projects.iter().map(|project| resource(in_project(project))).collect();
    // This comes first because it makes a deletion wait until the index has every object that was made before it.
    let ownership = reader.ownership::<Attachments>(object, &spellings).await?;
    let own_spellings = spellings.len();

    for namesake in namesakes(object, link, reader).await? {
        let Some((project, number)) = project_of(&namesake, reader).await? else { continue };
        let mut is_same = projects.contains(&project) || number.is_some_and(|number| projects.contains(&number));
        // Only Google knows whether a bare number and an id are one project, and a deletion must not guess.
        if !is_same
            && subject.phase == Phase::Deleting
            && projects.iter().all(|own| referents.aliases().may_be_same(own, &project))
            && let Some(live) = &cloud.live
            && let Some(their_link) = Link::new(&project, &link.region, &link.name)
        {
            let theirs = compute.get(&their_link).await.map_err(|error| {
                let message = format!("cannot tell whether {} names it too: {error}", Address::of(&namesake));
                Problem::retry(Reason::Failed, message)
            })?;
            is_same = theirs.is_some_and(|theirs| theirs.id == live.id);
        }
        if is_same {
            spellings.extend(as_named(&namesake));
            spellings.push(resource(in_project(&project)));
        }
    }
    if spellings.len() == own_spellings {
        return Ok(ownership);
    }
    Ok(reader.ownership::<Attachments>(object, &spellings).await?)
}

/// The id and the number of the attachment's project, as far as they are known.
fn project_spellings(object: &ComputeServiceAttachment, referents: &Referents, cloud: &Cloud) -> BTreeSet<String> {
    let seen = cloud.live.as_ref().and_then(|live| Link::parse(&live.self_link));
    let links = [Some(cloud.link.clone()), seen, object.managed()];
    let mut projects: BTreeSet<String> = links.into_iter().flatten().map(|link| link.project).collect();
    let project_object = object.spec.project_ref.address(Sort::Project, object);
    if let Some(address) = project_object
        && let Some(project) = referents.0.get(&address)
        && projects.contains(project.project_id(&address))
    {
        projects.extend(project.project_number().map(str::to_owned));
    }
    projects
}

/// The other objects that have a [`claim`] on this region and name, in any project.
async fn namesakes(
    object: &ComputeServiceAttachment,
    link: &Link,
    reader: &Reader,
) -> Result<Vec<ComputeServiceAttachment>, Problem<Reason>> {
    let mut found = Vec::new();
    let key = namesake_key(&link.region, &link.name);
    for claimant in reader.claimants::<Attachments>(&key).await? {
        let address = claimant.address(TypeRef::of::<ComputeServiceAttachment>());
        if !address.is(&Address::of(object)) {
            found.extend(reader.get::<ComputeServiceAttachment>(&address).await?.into_option());
        }
    }
    Ok(found)
}

/// The project that the spec names, and its number if a Project object tells it.
async fn project_of(
    object: &ComputeServiceAttachment,
    reader: &Reader,
) -> Result<Option<(String, Option<String>)>, Problem<Reason>> {
    let address = match object.spec.project_ref.target(Sort::Project, object) {
        Ok(Target::Named(address)) => address,
        Ok(Target::External(project)) => return Ok(Some((project.to_owned(), None))),
        Err(_) => return Ok(None),
    };
    let referents = Referents::read(vec![address.clone()], reader).await?;
    let project = referents.0.get(&address);
    Ok(project.map(|it| (it.project_id(&address).to_owned(), it.project_number().map(str::to_owned))))
}
