//! A proxy that makes moto behave more like EC2 and Route 53.
