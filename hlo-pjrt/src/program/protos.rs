//! The fields that we need of XLA's protocol buffers, and our own for a stored program.

#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct CompileOptions {
    #[prost(message, optional, tag = "3")]
    pub build: Option<BuildOptions>,
    /// Whether each call says on which device it runs.
    #[prost(bool, tag = "4")]
    pub is_portable: bool,
    #[prost(message, repeated, tag = "7")]
    pub overrides: Vec<Override>,
}

/// An entry of JAX's `compiler_options`, without its value.
#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct Override {
    #[prost(string, tag = "1")]
    pub name: String,
}

#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct BuildOptions {
    #[prost(int64, tag = "1")]
    pub device_ordinal: i64,
    #[prost(int64, tag = "4")]
    pub replicas: i64,
    #[prost(int64, tag = "5")]
    pub partitions: i64,
    #[prost(message, optional, tag = "9")]
    pub assignment: Option<DeviceAssignment>,
    #[prost(bool, repeated, tag = "12")]
    pub propagate_to_results: Vec<bool>,
    #[prost(bool, repeated, tag = "18")]
    pub propagate_to_parameters: Vec<bool>,
}

#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct DeviceAssignment {
    #[prost(int32, tag = "1")]
    pub replica_count: i32,
    #[prost(int32, tag = "2")]
    pub partition_count: i32,
    #[prost(message, repeated, tag = "3")]
    pub partitions: Vec<PartitionDevices>,
}

#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct PartitionDevices {
    /// One for each replica.
    #[prost(int64, repeated, tag = "1")]
    pub ids: Vec<i64>,
}

/// A serialized executable is its source, since compiling is quick and suits the machine at hand.
#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Source {
    /// MLIR text or bytecode.
    #[prost(bytes, tag = "1")]
    pub code: Vec<u8>,
    /// A `CompileOptionsProto`.
    #[prost(bytes, tag = "2")]
    pub options: Vec<u8>,
}
