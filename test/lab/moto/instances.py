"""Instances: settings that moto forgets, which would show as drift, and the limit on user data."""
import base64

from moto.core.responses import ActionResult
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import EC2Backend
from moto.ec2.models.instances import Instance, InstanceBackend
from moto.ec2.responses.instances import InstanceResponse
from patch import patch

USER_DATA_LIMIT = 16384

# How often it was started, so that a stop and a start between two readings are still seen.
Instance.starts = 0
Instance.cpu_credits = "unlimited"


@patch(Instance)
def start(original, self):
    self.starts += not self.is_running()
    return original(self)


@patch(Instance)
def prep_nics(original, self, nic_spec, **kwargs):
    # Launched with an interface specification, an instance loses its groups; and its interface outlives it.
    supplied = any(nic.get("NetworkInterfaceId") for nic in nic_spec)
    original(self, nic_spec, **kwargs)
    self.security_groups = self.security_groups or list(self.nics[0].group_set)
    if not supplied:
        self.nics[0].delete_on_termination = True


@patch(Instance)
def terminate(original, self):
    # AWS lets a terminated instance be terminated again.
    return self.instance_state if self.state == "terminated" else original(self)


@patch(InstanceBackend)
def run_instances(original, self, image_id, count, user_data, *args, **kwargs):
    if user_data and len(base64.b64decode(user_data.as_bytes())) > USER_DATA_LIMIT:
        raise EC2ClientError("InvalidParameterValue", f"User data is limited to {USER_DATA_LIMIT} bytes")
    return original(self, image_id, count, user_data, *args, **kwargs)


@patch(EC2Backend)
def replace_iam_instance_profile_association(original, self, *args):
    made = original(self, *args)
    made.instance.iam_instance_profile = {"Arn": made.iam_instance_profile.arn, "Id": made.association_id}
    return made


@patch(EC2Backend)
def modify_network_interface_attribute(original, self, eni_id, group_ids, *args, **kwargs):
    # An instance's groups are those of its first interface.
    original(self, eni_id, group_ids, *args, **kwargs)
    nic = self.get_network_interface(eni_id)
    if group_ids and nic.instance and nic.instance.nics[0] is nic:
        nic.instance.security_groups = list(nic._group_set)


@patch(InstanceResponse)
def _parse_block_device_mapping(original, self):
    # moto takes "encrypted" from the volume's size.
    mappings = original(self)
    for mapping, asked in zip(mappings, self._get_param("BlockDeviceMappings", [])):
        mapping["Ebs"]["Encrypted"] = asked.get("Ebs", {}).get("Encrypted", False)
    return mappings


@patch(InstanceResponse)
def run_instances(original, self):  # noqa: F811
    response = original(self)
    for instance in response.result.instances:
        instance.cpu_credits = self._get_param("CreditSpecification.CpuCredits", Instance.cpu_credits)
        instance.disable_api_termination = self._get_param("DisableApiTermination", False)
        for asked in self._get_param("BlockDeviceMappings", []):
            device = instance.block_device_mapping.get(asked["DeviceName"])
            if device and asked["Ebs"].get("VolumeType") == "gp3":
                volume = self.ec2_backend.get_volume(device.volume_id)
                volume.iops = asked["Ebs"].get("Iops", 3000)
                volume.throughput = asked["Ebs"].get("Throughput", 125)
    return response


@patch(InstanceResponse)
def describe_instance_credit_specifications(_, self):
    instances = self.ec2_backend.get_multi_instances_by_id(self._get_param("InstanceIds", []))
    credits = [{"InstanceId": instance.id, "CpuCredits": instance.cpu_credits} for instance in instances]
    return ActionResult({"InstanceCreditSpecifications": credits})


@patch(InstanceResponse)
def modify_instance_credit_specification(_, self):
    changes = self._get_param("InstanceCreditSpecifications", [])
    for change in changes:
        self.ec2_backend.get_instance(change["InstanceId"]).cpu_credits = change["CpuCredits"]
    return ActionResult({"SuccessfulInstanceCreditSpecifications": changes})
