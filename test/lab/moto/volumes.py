"""An attached volume is a loop device on a sparse file. The kernel frees the device when its last user ends."""
import fcntl
import os
import struct
from pathlib import Path

from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models.elastic_block_store import EBSBackend, Volume
from patch import patch

LOOP_CTL_GET_FREE, LOOP_CONFIGURE, LO_FLAGS_AUTOCLEAR = 0x4C82, 0x4C0A, 4

# The open loop device, while it is attached.
Volume.loop = None


def file_of(volume_id):
    return Path(os.environ["LAB_CACHE"], "state/disks", volume_id)


def open_loop(volume):
    path = file_of(volume.id)
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as disk:
        disk.truncate(int(volume.size) << 30)
    with path.open("r+b") as disk, open("/dev/loop-control", "rb") as control:
        loop = open(f"/dev/loop{fcntl.ioctl(control, LOOP_CTL_GET_FREE)}", "r+b")  # noqa: SIM115
        # struct loop_config, with only the file and the flags set.
        fcntl.ioctl(loop, LOOP_CONFIGURE, struct.pack("I56xI240x", disk.fileno(), LO_FLAGS_AUTOCLEAR))
    return loop


@patch(EBSBackend)
def attach_volume(original, self, volume_id, instance_id, device_path, *args, **kwargs):
    volume, instance = self.get_volume(volume_id), self.get_instance(instance_id)
    if volume.attachment:
        raise EC2ClientError("VolumeInUse", f"{volume_id} is already attached to an instance")
    # The lab makes a root disk in another way.
    if device_path not in ("/dev/sda1", instance.root_device_name):
        if volume.zone.name != instance.nics[0].subnet.availability_zone:
            raise EC2ClientError("InvalidVolume.ZoneMismatch", f"{volume_id} is not in the zone of {instance_id}")
        volume.loop = open_loop(volume)
    return original(self, volume_id, instance_id, device_path, *args, **kwargs)


@patch(EBSBackend)
def detach_volume(original, self, volume_id, *args, **kwargs):
    attachment, volume = original(self, volume_id, *args, **kwargs), self.get_volume(volume_id)
    if volume.loop:
        volume.loop.close()
        volume.loop = None
    return attachment


@patch(EBSBackend)
def delete_volume(original, self, volume_id):
    deleted = original(self, volume_id)
    file_of(volume_id).unlink(missing_ok=True)
    return deleted
