# All that hawser needs in Google Cloud:
#   gcloud iam roles create hawser --project PROJECT --file deploy/google-role.yaml
title: hawser
description: Manages Private Service Connect service attachments.
stage: GA
includedPermissions:
  - compute.forwardingRules.use
  - compute.regionOperations.get
  - compute.serviceAttachments.create
  - compute.serviceAttachments.delete
  - compute.serviceAttachments.get
  - compute.serviceAttachments.update
  # Under Shared VPC, this one is needed in the host project.
  - compute.subnetworks.use
