//! AtlasDeployment and its backup kinds. What the planner decides is tested beside it.

mod backups;
mod manual;
mod operations;

const SCHEDULE: &str = "AtlasBackupSchedule";
const BACKUP_POLICY: &str = "AtlasBackupPolicy";
