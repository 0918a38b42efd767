//! MongoDB Atlas projects, clusters and what goes with them.
