"""Judges a machine's EC2, Auto Scaling, load balancer and CloudWatch calls by its role's policies, with the tag conditions that moto ignores."""
import json
import re
from fnmatch import fnmatchcase

import calls
from moto.autoscaling.models import autoscaling_backends
from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2.models import ec2_backends
from moto.elb.models import elb_backends
from moto.elbv2.models import elbv2_backends

# The parameters that name what a call acts on.
EC2_IDS = r"GroupId|VolumeId|SourceVolumeId|InstanceId|SnapshotId|VpcId|ResourceId\.\d+"
ELB_IDS = r"LoadBalancerName(s\.member\.\d+)?|(LoadBalancer|TargetGroup|Listener)Arn|ResourceArns\.member\.\d+"
EC2_TYPES = {"sg": "security-group", "vol": "volume", "i": "instance", "snap": "snapshot", "vpc": "vpc"}
MADE = {"CreateSecurityGroup": "security-group", "CreateVolume": "volume", "CreateSnapshot": "snapshot"}

denied = []


def listed(value):
    return value if isinstance(value, list) else [value]


def values(params, pattern):
    return [value for name, value in params.items() if re.fullmatch(pattern, name)]


def asked_tags(params):
    keys = [name for name in params if re.fullmatch(r"(.*Tag|Tags\.member)\.\d+\.Key", name)]
    return {f"aws:RequestTag/{params[name]}": params.get(f"{name[:-3]}Value", "") for name in keys}


def own_tags(tags):
    return {f"aws:ResourceTag/{key}": value for key, value in tags.items()}


def ec2_questions(region, action, params):
    """Each (action, resource, condition keys) that IAM is asked about. All must be allowed."""
    prefix = f"arn:aws:ec2:{region}:{DEFAULT_ACCOUNT_ID}:"
    tags, asked = ec2_backends[DEFAULT_ACCOUNT_ID][region].tags, asked_tags(params)
    for name in values(params, EC2_IDS):
        resource = f"{prefix}{EC2_TYPES.get(name.partition('-')[0], 'unknown')}/{name}"
        yield action, resource, {**own_tags(tags.get(name, {})), **(asked if action == "CreateTags" else {})}
    if action in MADE:
        yield action, f"{prefix}{MADE[action]}/*", asked
        if asked:
            yield "CreateTags", f"{prefix}{MADE[action]}/*", {**asked, "ec2:CreateAction": action}


def elb_questions(region, action, params):
    classic, modern = (backends[DEFAULT_ACCOUNT_ID][region] for backends in (elb_backends, elbv2_backends))
    asked = asked_tags(params)
    if action in ("CreateLoadBalancer", "CreateTargetGroup"):
        yield action, "*", asked
    else:
        for name in values(params, ELB_IDS):
            found = classic.load_balancers.get(name)
            tags = found.tags if found else modern.tagging_service.get_tag_dict_for_resource(name)
            yield action, name, {**own_tags(tags), **asked}
    if asked and action.startswith("Create"):
        yield "AddTags", "*", {**asked, "elasticloadbalancing:CreateAction": action}


def group_questions(region, action, params):
    for group in autoscaling_backends[DEFAULT_ACCOUNT_ID][region].autoscaling_groups.values():
        ids = [state.instance.id for state in group.instance_states]
        if group.name == params.get("AutoScalingGroupName") or params.get("InstanceId") in ids:
            yield action, group.arn, own_tags({tag["Key"]: tag["Value"] for tag in group.tags})


def metric_questions(_region, action, params):
    yield action, "*", {"cloudwatch:namespace": params.get("Namespace")}


def applies(statement, action, resource, keys):
    conditions = dict(statement.get("Condition", {}))
    equals = conditions.pop("StringEquals", {})
    if not any(fnmatchcase(action, pattern) for pattern in listed(statement["Action"])):
        return False
    if conditions:
        raise NotImplementedError(f"The lab cannot judge the condition {conditions}")
    return any(fnmatchcase(resource, pattern) for pattern in listed(statement["Resource"])) and all(
        keys.get(key) in listed(wanted) for key, wanted in equals.items()
    )


def statements_of(policy):
    text = policy if isinstance(policy, str) else next(it.document for it in policy.versions if it.is_default)
    return listed(json.loads(text)["Statement"])


def allows(policies, service, region, params):
    action = params["Action"]
    service = calls.PREFIXES.get(service, service)
    ask = {"ec2": ec2_questions, "cloudwatch": metric_questions, "autoscaling": group_questions}.get(service, elb_questions)
    questions = [] if action.startswith("Describe") else list(ask(region, action, params))
    statements = [statement for policy in policies for statement in statements_of(policy)]
    for name, resource, keys in questions or [(action, "*", {})]:
        effects = {it["Effect"] for it in statements if applies(it, f"{service}:{name}", resource, keys)}
        if effects != {"Allow"}:
            denied.append(f"{service}:{name} on {resource}" + (" (dry run)" if params.get("DryRun") else ""))
            return False
    return True
