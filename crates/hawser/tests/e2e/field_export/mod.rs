//! FieldExport.

mod exporting;
mod scene;
