"""The AMIs: Canonical's and Debian's names and owners, in place of moto's own catalogue."""
import datetime
import hashlib

from moto.ec2.models.amis import Ami, AmiBackend
from patch import patch

UBUNTU, DEBIAN = "099720109477", "136693071363"
LOGIN_USERS = {UBUNTU: "ubuntu", DEBIAN: "admin"}
FAMILIES = [
    (UBUNTU, "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-{arch}-server-{date:%Y%m%d}", "/dev/sda1"),
    (DEBIAN, "debian-13-{arch}-{date:%Y%m%d}-1", "/dev/xvda"),
]
releases = [datetime.date(2026, 1, 1)]


@patch(AmiBackend)
def _load_amis(_, self):
    for date in releases:
        for owner, pattern, root_device in FAMILIES:
            for arch, architecture in ("amd64", "x86_64"), ("arm64", "arm64"):
                name = pattern.format(arch=arch, date=date)
                ami_id = "ami-" + hashlib.sha256(f"{self.region_name}/{name}".encode()).hexdigest()[:17]
                if ami_id not in self.amis:
                    self.amis[ami_id] = Ami(
                        self,
                        ami_id,
                        name=name,
                        owner_id=owner,
                        public=True,
                        architecture=architecture,
                        virtualization_type="hvm",
                        creation_date=f"{date}T00:00:00.000Z",
                        root_device_type="ebs",
                        root_device_name=root_device,
                        region_name=f"{self.region_name}a",
                    )


def publish(regions):
    releases.append(releases[-1] + datetime.timedelta(days=1))
    for ec2 in regions:
        ec2._load_amis()
