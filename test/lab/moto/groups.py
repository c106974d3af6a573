"""Auto Scaling's own work, of which moto has none: launches, health checks, lifecycle hooks and their events."""
import base64
import json
import os
import re
import time
from datetime import UTC, datetime
from pathlib import Path

import botocore.serialize
import botocore.session
from moto.autoscaling.exceptions import ValidationError
from moto.autoscaling.models import AutoScalingBackend, FakeAutoScalingGroup, InstanceState, autoscaling_backends
from moto.autoscaling.responses import AutoScalingResponse
from moto.core import DEFAULT_ACCOUNT_ID
from moto.core.responses import ActionResult, EmptyResult
from moto.core.types import Base64EncodedString
from moto.ec2.models.launch_templates import LaunchTemplateBackend
from moto.ec2.responses.general import General
from moto.events.models import events_backends
from moto.events.utils import EventTemplateParser
from patch import patch
from reading import regions
from werkzeug.test import Client

HELD = "Terminating:Wait"
NOTICE_SECONDS = 120
RETRY_SECONDS = 10
RUN_INSTANCES = botocore.session.get_session().get_service_model("ec2").operation_model("RunInstances")

FakeAutoScalingGroup.failure = None
FakeAutoScalingGroup.failed_at = 0
# When each Spot instance that has had its notice ends, by region and id.
interrupted = {}


# moto needs another package even for a target that asks for no change of the event.
EventTemplateParser.parse = staticmethod(lambda input_template, input_paths_map, event: dict(event))


def announce(region, source, kind, detail):
    event = {"Source": source, "DetailType": kind, "Detail": json.dumps(detail)}
    events_backends[DEFAULT_ACCOUNT_ID][region].put_events([event])


def find(backend, instance_id):
    for group in backend.autoscaling_groups.values():
        for state in group.instance_states:
            if state.instance.id == instance_id:
                return group, state
    raise ValidationError(f"Instance Id not found - No managed instance found for instance ID: {instance_id}")


def terminate(group, state):
    group.instance_states.remove(state)
    group.ec2_backend.terminate_instances([state.instance.id])


def begin_ending(group, state):
    """As on AWS, the hook holds even an instance that EC2 has terminated, and its successor starts meanwhile."""
    hooks = group.autoscaling_backend.describe_lifecycle_hooks(group.name)
    if not hooks:
        return terminate(group, state)
    state.lifecycle_state, state.held_until = HELD, time.time() + int(hooks[0].heartbeat_timeout)
    detail = {
        "AutoScalingGroupName": group.name,
        "LifecycleHookName": hooks[0].name,
        "EC2InstanceId": state.instance.id,
        "LifecycleTransition": "autoscaling:EC2_INSTANCE_TERMINATING",
        "LifecycleActionToken": "0" * 36,
    }
    announce(group.region, "aws.autoscaling", "EC2 Instance-terminate Lifecycle Action", detail)


def launch(group, ec2):
    """By RunInstances, with each of the group's types in turn. Gives EC2's last complaint if none is to be had."""
    template = group.ec2_launch_template.get_version(group.launch_template_version).data
    policy = group.mixed_instances_policy
    request = json.loads(json.dumps(template, default=str))
    request["NetworkInterfaces"][0].update(SubnetId=group.vpc_zone_identifier, DeviceIndex=0)
    request["TagSpecifications"] = [it for it in request["TagSpecifications"] if it["ResourceType"] == "instance"]
    request["TagSpecifications"][0]["Tags"].append({"Key": "aws:autoscaling:groupName", "Value": group.name})
    if int(policy["InstancesDistribution"]["OnDemandPercentageAboveBaseCapacity"]) == 0:
        request["InstanceMarketOptions"] = {"MarketType": "spot"}
    headers = {"Authorization": f"AWS4-HMAC-SHA256 Credential=lab/20260101/{group.region}/ec2/aws4_request"}
    for override in policy["LaunchTemplate"]["Overrides"]:
        request.update(InstanceType=override["InstanceType"], MinCount=1, MaxCount=1)
        form = botocore.serialize.create_serializer("ec2", False).serialize_to_request(request, RUN_INSTANCES)["body"]
        answer = Client(ec2).post("http://127.0.0.1:5000/", data=form, headers=headers).text
        if made := re.search("<instanceId>(.*?)<", answer):
            instance = group.ec2_backend.get_instance(made[1])
            instance.autoscaling_group = group
            group.instance_states.append(InstanceState(instance, autoscaling_group=group))
            return None
    return re.sub("<.*?>", " ", answer).strip()


def tend(group, ec2):
    for state in list(group.instance_states):
        if state.lifecycle_state == HELD:
            if time.time() > state.held_until:
                terminate(group, state)
        elif state.instance.state != "running" or state.health_status == "Unhealthy":
            begin_ending(group, state)
    # The newest go first.
    for state in group.active_instances()[group.desired_capacity :]:
        begin_ending(group, state)
    while len(group.active_instances()) < group.desired_capacity and time.time() > group.failed_at + RETRY_SECONDS:
        group.failure = launch(group, ec2)
        group.failed_at = time.time() if group.failure else 0


def tick(ec2):
    """`ec2` is moto's application."""
    for (backend, instance_id), end in list(interrupted.items()):
        if time.time() > end:
            backend.terminate_instances([instance_id])
            del interrupted[backend, instance_id]
    for backend in regions(autoscaling_backends):
        for group in backend.autoscaling_groups.values():
            tend(group, ec2)


def interrupt(instance):
    [(ec2, it)] = [(ec2, it) for ec2 in regions() for it in ec2.all_instances() if it.id == instance]
    if it.lifecycle != "spot":
        return f"{instance} is no Spot instance."
    interrupted[ec2, instance] = time.time() + NOTICE_SECONDS
    detail = {"instance-id": instance, "instance-action": "terminate"}
    announce(ec2.region_name, "aws.ec2", "EC2 Spot Instance Interruption Warning", detail)
    return ""


@patch(LaunchTemplateBackend)
def create_launch_template(original, self, name, description, data, tags):
    # moto counts the template's own tags among those for its instances.
    data["TagSpecifications"] = [it for it in data["TagSpecifications"] if it["ResourceType"] != "launch-template"]
    return original(self, name, description, data, tags)


@patch(AutoScalingBackend)
def create_lifecycle_hook(original, self, **settings):
    # moto makes up a target.
    hook = original(self, **settings)
    hook.role_arn = hook.notification_target_arn = None
    return hook


@patch(FakeAutoScalingGroup)
def set_desired_capacity(_, self, wanted):
    self.desired_capacity = self.min_size if wanted is None else wanted


@patch(FakeAutoScalingGroup)
def update(original, self, **changes):
    # moto forgets a policy that is not sent again, and goes by the instances where AWS goes by the desired capacity.
    policy = changes["mixed_instances_policy"] or self.mixed_instances_policy
    wanted = self.desired_capacity if changes["desired_capacity"] is None else changes["desired_capacity"]
    original(self, **changes)
    self.mixed_instances_policy = policy
    self.desired_capacity = min(max(wanted, self.min_size), self.max_size)


@patch(AutoScalingBackend)
def set_desired_capacity(original, self, name, wanted):  # noqa: F811
    group = self.autoscaling_groups[name]
    if not group.min_size <= wanted <= group.max_size:
        raise ValidationError(f"New SetDesiredCapacity value {wanted} is outside the limits of the AutoScalingGroup.")
    original(self, name, wanted)


@patch(AutoScalingBackend)
def notify_terminate_instances(*_):
    """The next health check finds them."""


@patch(AutoScalingResponse)
def terminate_instance_in_auto_scaling_group(_, self):
    group, state = find(self.autoscaling_backend, self._get_param("InstanceId"))
    if self._get_bool_param("ShouldDecrementDesiredCapacity", False):
        if group.desired_capacity <= group.min_size:
            raise ValidationError("Terminating instance without replacement will violate group's min size constraint.")
        group.desired_capacity -= 1
    begin_ending(group, state)
    return ActionResult({"Activity": {"Description": f"Terminating EC2 instance: {state.instance.id}"}})


@patch(AutoScalingResponse)
def complete_lifecycle_action(_, self):
    group, state = find(self.autoscaling_backend, self._get_param("InstanceId"))
    if state.lifecycle_state != HELD:
        raise ValidationError(f"No active Lifecycle Action found with instance ID {state.instance.id}")
    terminate(group, state)
    return EmptyResult()


@patch(AutoScalingResponse)
def delete_auto_scaling_group(_, self):
    group = self.autoscaling_backend.autoscaling_groups[self._get_param("AutoScalingGroupName")]
    if group.instance_states and not self._get_bool_param("ForceDelete", False):
        raise ValidationError("You cannot delete an AutoScalingGroup while there are instances in the group.")
    for state in list(group.instance_states):
        terminate(group, state)
    del self.autoscaling_backend.autoscaling_groups[group.name]
    return EmptyResult()


@patch(AutoScalingResponse)
def describe_scaling_activities(_, self):
    group = self.autoscaling_backend.autoscaling_groups.get(self._get_param("AutoScalingGroupName"))
    if not group or not group.failure:
        return ActionResult({"Activities": []})
    start = datetime.fromtimestamp(group.failed_at, UTC)
    return ActionResult({"Activities": [{"StatusCode": "Failed", "StatusMessage": group.failure, "StartTime": start}]})


@patch(General)
def get_console_output(_, self):
    instance = self.ec2_backend.get_instance(self._get_param("InstanceId"))
    console = Path(os.environ["LAB_CACHE"], "state/logs", instance.id, "console.log")
    written = console.read_bytes()[-65536:] if console.exists() else b""
    return ActionResult({"InstanceId": instance.id, "Output": Base64EncodedString(base64.b64encode(written).decode())})
