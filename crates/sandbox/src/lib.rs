//! A local control plane and simulated clouds, for trying and testing hawser.
