//! The devices on which a program is loaded.

use std::sync::Arc;

use prost::Message;

use super::Program;
use super::protos::{DeviceAssignment, PartitionDevices};
use crate::device::{Client, Device};
use crate::error::{Error, Result};

/// Every partition of the first replica, then those of the second, and so on. Empty if each call
/// names its device.
pub(crate) struct Placement(pub Vec<Arc<Device>>);

impl Placement {
    pub fn of(program: &Program, client: &Client) -> Result<Self> {
        let (options, Program { replicas, partitions, .. }) =
            (program.source.compile_options()?, program);
        if options.is_portable && program.distribution.is_none() {
            return Ok(Self(Vec::new()));
        }
        let build = options.build.unwrap_or_default();
        let id = |position: usize| match &build.assignment {
            None => Some(build.device_ordinal.max(0).saturating_add(position as i64)),
            Some(assignment) => {
                let partition = assignment.partitions.get(position % partitions)?;
                partition.ids.get(position / partitions).copied()
            }
        };
        let devices = (0..replicas.saturating_mul(*partitions)).map(|position| {
            let id = id(position).ok_or_else(|| {
                Error::invalid(format_args!(
                    "the device assignment is not one of {replicas} replicas and {partitions} partitions"
                ))
            });
            client.device(id?).cloned()
        });
        devices.collect::<Result<_>>().map(Self)
    }

    /// A `DeviceAssignmentProto`, or nothing if there are no devices.
    pub fn serialize(&self, program: &Program) -> Vec<u8> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let of_partition = |partition| {
            let devices = self.0.iter().skip(partition).step_by(program.partitions);
            PartitionDevices { ids: devices.map(|device| device.id as i64).collect() }
        };
        let assignment = DeviceAssignment {
            replica_count: program.replicas as i32,
            partition_count: program.partitions as i32,
            partitions: (0..program.partitions).map(of_partition).collect(),
        };
        assignment.encode_to_vec()
    }
}
