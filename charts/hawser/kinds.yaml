# The kinds that each controller serves, by API group.
atlas:
  atlas.mongodb.com:
    - atlasbackupcompliancepolicies
    - atlasbackuppolicies
    - atlasbackupschedules
    - atlascustomroles
    - atlasdatabaseusers
    - atlasdeployments
    - atlasipaccesslists
    - atlasnetworkcontainers
    - atlasnetworkpeerings
    - atlasprivateendpoints
    - atlasprojects
    - atlassearchindexconfigs
    - atlasteams
    - atlasthirdpartyintegrations
field-export:
  services.k8s.aws: [fieldexports]
object:
  kubernetes.crossplane.io: [objects, observedobjectcollections, providerconfigs, providerconfigusages]
  kubernetes.m.crossplane.io:
    [clusterproviderconfigs, objects, observedobjectcollections, providerconfigs, providerconfigusages]
service-attachment:
  compute.cnrm.cloud.google.com: [computeserviceattachments]
vpc-endpoint:
  avo.openshift.io: [vpcendpointacceptances, vpcendpoints, vpcendpointtemplates]
