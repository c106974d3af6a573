"""What the account holds, in the shape of ../cloud/model.ts.

One reading of moto's own objects is consistent and costs a millisecond. The dozen Describe calls that say the same are
neither, and the lab asks twice a second.
"""
import re

from images import LOGIN_USERS
from moto.autoscaling.models import autoscaling_backends
from moto.core import DEFAULT_ACCOUNT_ID
from moto.cloudfront.models import cloudfront_backends
from moto.cloudwatch.models import cloudwatch_backends
from moto.ec2.models import ec2_backends
from moto.elb.models import elb_backends
from moto.elbv2.models import elbv2_backends
from moto.events.models import events_backends
from moto.iam.models import iam_backends
from moto.route53.models import route53_backends
from moto.s3.models import s3_backends
from moto.secretsmanager.models import secretsmanager_backends
from moto.sns.models import sns_backends
from moto.sqs.models import sqs_backends
from moto.ssm.models import ssm_backends


def regions(backends=ec2_backends):
    """Only those in use: moto makes a region when it is first asked for."""
    return list(dict.values(backends[DEFAULT_ACCOUNT_ID]))


def is_true(value):
    return str(value).lower() == "true"


def routes(subnet):
    tables = [table for table in subnet.ec2_backend.route_tables.values() if table.vpc_id == subnet.vpc_id]
    own = [table for table in tables if subnet.id in table.associations.values()]
    tables = own or [table for table in tables if table.main_association_id]
    return [route for table in tables for route in table.routes.values() if route.destination_cidr_block == "0.0.0.0/0"]


def has_gateway(subnet):
    gateways = [route.gateway for route in routes(subnet) if route.gateway and route.gateway.id.startswith("igw-")]
    return any(gateway.vpc and gateway.vpc.id == subnet.vpc_id for gateway in gateways)


def nat_ip(subnet):
    gateways = [route.nat_gateway for route in routes(subnet) if route.nat_gateway]
    interfaces = [nat._eni for nat in gateways if nat.state == "available"]
    return next((nic.public_ip for nic in interfaces if has_gateway(nic.subnet)), None)


def interface(subnet, address, public_ip, group_ids, source_check=True, mac=None):
    return {
        "vpcId": subnet.vpc_id,
        "subnetCidr": subnet.cidr_block,
        "zone": subnet.availability_zone,
        "hasGateway": has_gateway(subnet),
        "natIp": nat_ip(subnet),
        "address": address,
        "publicIp": public_ip,
        "groupIds": group_ids,
        "sourceCheck": source_check,
        "mac": mac,
    }


def instance(ec2, it):
    key, image = ec2.key_pairs.get(it.key_name), ec2.amis.get(it.image_id)
    return {
        "id": it.id,
        "region": ec2.region_name,
        "state": it.state,
        "starts": it.starts,
        "type": it.instance_type,
        "imageId": it.image_id,
        "loginUser": LOGIN_USERS.get(image and image.owner_id, "admin"),
        "publicKey": key.material_public.decode() if key else None,
        "userDataBase64": it.user_data.as_bytes().decode() if it.user_data else "",
        "tags": {tag["key"]: tag["value"] for tag in it.get_tags()},
        "interfaces": [
            interface(
                nic.subnet,
                nic.private_ip_address,
                nic.public_ip,
                sorted(group.id for group in (index == 0 and it.security_groups or nic._group_set)),
                is_true(nic.source_dest_check) and (index > 0 or is_true(it.source_dest_check)),
                nic.mac_address,
            )
            for index, nic in sorted(it.nics.items())
            if it.state != "terminated"
        ],
        "volumes": [
            {"path": volume.attachment.device, "loopDevice": volume.loop.name}
            for volume in ec2.volumes.values()
            if volume.loop and volume.attachment.instance is it
        ],
    }


def rule(it):
    peer = {"cidr": it.cidr_ipv4, "groupId": it.source_group.get("GroupId")}
    return {"protocol": it.ip_protocol, "fromPort": it.from_port, "toPort": it.to_port, **peer}


def listener(elb, it):
    [arn] = elb._get_target_group_arns_from(action_data=it.default_actions[0].data)[:1]
    group = elb.target_groups[arn]
    attribute = group.attributes.get
    instances = {found.id: found.private_ip for found in elb.ec2_backend.all_instances()}
    return {
        "port": int(it.port),
        "idleSeconds": int(it.attributes["tcp.idle_timeout.seconds"]),
        "targets": [{"address": instances.get(key, key), "port": int(to["Port"])} for key, to in group.targets.items()],
        "deregistrationSeconds": int(attribute("deregistration_delay.timeout_seconds")),
        "cutDeregistered": is_true(attribute("deregistration_delay.connection_termination.enabled")),
        "cutUnhealthy": is_true(attribute("target_health_state.unhealthy.connection_termination.enabled", True)),
        "check": {
            "protocol": group.health_check_protocol,
            "port": None if group.health_check_port == "traffic-port" else int(group.health_check_port),
            "path": group.health_check_path or "/",
            "statuses": getattr(group, "matcher", {}).get("HttpCode", "200-399"),
            "intervalSeconds": int(group.health_check_interval_seconds),
            "timeoutSeconds": int(group.health_check_timeout_seconds),
            "healthyThreshold": int(group.healthy_threshold_count),
            "unhealthyThreshold": int(group.unhealthy_threshold_count),
        },
    }


def balancer(elb, it):
    groups = list(it.security_groups) or None
    return {
        "name": it.name,
        "dnsName": it.dns_name,
        "scheme": it.scheme,
        "crossZone": is_true(it.attrs["load_balancing.cross_zone.enabled"]),
        "interfaces": [interface(node.subnet, node.address, node.public_ip, groups) for node in it.nodes],
        "listeners": [listener(elb, one) for one in it.listeners.values() if one.protocol == "TCP"],
    }


def classic_listener(ec2, it, one):
    check = it.health_check
    protocol, port, path = re.fullmatch(r"(\w+):(\d+)(.*)", check.target).groups()
    return {
        "port": int(one.load_balancer_port),
        "idleSeconds": 60,
        "targets": [
            {"address": found.private_ip, "port": int(one.instance_port)}
            for found in ec2.all_instances()
            if found.id in it.instance_ids and found.state == "running"
        ],
        "deregistrationSeconds": 0,
        "cutDeregistered": True,
        "cutUnhealthy": False,
        "check": {
            "protocol": protocol,
            "port": int(port),
            "path": path or "/",
            "statuses": "200",
            "intervalSeconds": int(check.interval),
            "timeoutSeconds": int(check.timeout),
            "healthyThreshold": int(check.healthy_threshold),
            "unhealthyThreshold": int(check.unhealthy_threshold),
        },
    }


def classic_balancer(ec2, it):
    return {
        "name": it.name,
        "dnsName": it.dns_name,
        "scheme": it.scheme,
        "crossZone": is_true(it.attributes["cross_zone_load_balancing"].get("Enabled")),
        "interfaces": [interface(node.subnet, node.address, node.public_ip, it.security_groups) for node in it.nodes],
        "listeners": [classic_listener(ec2, it, one) for one in it.listeners],
    }


def classic_of(ec2):
    return elb_backends[ec2.account_id][ec2.region_name].load_balancers.values()


def groups_of(ec2):
    return [group for groups in ec2.groups.values() for group in groups.values()]


def subnets_of(ec2):
    return [subnet for subnets in ec2.subnets.values() for subnet in subnets.values()]


def aliases():
    zones = [zone for dns in regions(route53_backends) for zone in dns.zones.values() if not zone.private_zone]
    records = [record for zone in zones for record in zone.rrsets if record.type_ == "A" and record.alias_target]
    return [{"name": it.name.rstrip("."), "target": it.alias_target["DNSName"].rstrip(".")} for it in records]


def cloud():
    return {
        "vpcs": [{"id": vpc.id, "cidr": vpc.cidr_block} for ec2 in regions() for vpc in ec2.vpcs.values()],
        "groups": [
            {"id": it.id, "ingress": list(map(rule, it.ingress_rules)), "egress": list(map(rule, it.egress_rules))}
            for ec2 in regions()
            for it in groups_of(ec2)
        ],
        "instances": [instance(ec2, it) for ec2 in regions() for it in ec2.all_instances()],
        "balancers": [
            *(balancer(elb, it) for elb in regions(elbv2_backends) for it in elb.load_balancers.values()),
            *(classic_balancer(ec2, it) for ec2 in regions() for it in classic_of(ec2)),
        ],
        "aliases": aliases(),
    }


def counts():
    """How many there are of everything else, leaving out what a new account has."""

    def count(pick, backends=ec2_backends):
        return sum(len(list(pick(backend))) for backend in regions(backends))

    def made(ec2, items):
        return [item for item in items if item.vpc_id != ec2.default_vpc.id]

    return {
        "vpcs": count(lambda ec2: [vpc for vpc in ec2.vpcs.values() if vpc is not ec2.default_vpc]),
        "subnets": count(lambda ec2: made(ec2, subnets_of(ec2))),
        "routeTables": count(lambda ec2: made(ec2, ec2.route_tables.values())),
        "internetGateways": count(lambda ec2: ec2.internet_gateways),
        "natGateways": count(lambda ec2: [nat for nat in ec2.nat_gateways.values() if nat.state != "deleted"]),
        "vpcEndpoints": count(lambda ec2: [it for it in ec2.vpc_end_points.values() if it.state != "deleted"]),
        "securityGroups": count(lambda ec2: [group for group in groups_of(ec2) if group.name != "default"]),
        "networkInterfaces": count(lambda ec2: ec2.enis),
        "eips": count(lambda ec2: ec2.addresses),
        "volumes": count(lambda ec2: ec2.volumes),
        "keyPairs": count(lambda ec2: ec2.key_pairs),
        "launchTemplates": count(lambda ec2: ec2.launch_templates),
        "scalingGroups": count(lambda scaling: scaling.autoscaling_groups, autoscaling_backends),
        "queues": count(lambda sqs: sqs.queues, sqs_backends),
        "eventRules": count(lambda events: events.event_buses["default"].rules, events_backends),
        "targetGroups": count(lambda elb: elb.target_groups, elbv2_backends),
        "iamRoles": count(lambda iam: iam.roles, iam_backends),
        "identityProviders": count(lambda iam: iam.open_id_providers, iam_backends),
        "distributions": count(lambda cloudfront: cloudfront.distributions, cloudfront_backends),
        "instanceProfiles": count(lambda iam: iam.instance_profiles, iam_backends),
        "ssmParameters": count(
            lambda ssm: [name for name, versions in dict.items(ssm._parameters) if versions and name[:5] != "/aws/"],
            ssm_backends,
        ),
        "dnsAliases": len(aliases()),
        "alarms": count(lambda watch: watch.alarms, cloudwatch_backends),
        "topics": count(lambda sns: sns.topics, sns_backends),
        "buckets": count(lambda s3: s3.buckets, s3_backends),
        "secrets": count(
            lambda manager: [secret for secret in manager.secrets.values() if not secret.is_deleted()],
            secretsmanager_backends,
        ),
    }
