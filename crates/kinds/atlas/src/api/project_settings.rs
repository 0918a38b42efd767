documents! {
    /// The switches of a project.
    pub struct ProjectSettings {
        /// Whether Atlas collects metrics for each database.
        pub is_collect_database_specifics_statistics_enabled: Option<bool>,
        /// Whether people may browse and edit data in Atlas's console.
        pub is_data_explorer_enabled: Option<bool>,
        /// Whether clusters may have disks beyond the usual limit of their tier.
        pub is_extended_storage_sizes_enabled: Option<bool>,
        /// Whether Atlas looks at slow queries and suggests indexes.
        pub is_performance_advisor_enabled: Option<bool>,
        /// Whether the console shows operations as they run.
        pub is_realtime_performance_panel_enabled: Option<bool>,
        /// Whether Atlas samples documents and suggests changes to their design.
        pub is_schema_advisor_enabled: Option<bool>,
    }
}
