"""Instance metadata, version 2. Each machine has a path of its own, where EC2 would know who asks."""
import json
import secrets
from datetime import UTC, datetime, timedelta

from moto.core import DEFAULT_ACCOUNT_ID
from moto.iam.models import iam_backends
from moto.sts.models import sts_backends
from reading import regions
from werkzeug.wrappers import Response

TTL = "X-aws-ec2-metadata-token-ttl-seconds"
ROLES = "meta-data/iam/security-credentials/"
tokens = set()


def role_of(instance_id):
    for ec2 in regions():
        for association in ec2.iam_instance_profile_associations.values():
            if association.instance.id == instance_id:
                name = association.iam_instance_profile.name
                return iam_backends[DEFAULT_ACCOUNT_ID]["aws"].get_instance_profile(name).roles[0]
    return None


def credentials(instance_id, role):
    held = sts_backends[DEFAULT_ACCOUNT_ID]["aws"].assume_role("us-east-1", instance_id, role.arn, None, 3600, None)
    keys = {"AccessKeyId": held.access_key_id, "SecretAccessKey": held.secret_access_key, "Token": held.session_token}
    expiry = (datetime.now(UTC) + timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    return json.dumps({"Code": "Success", **keys, "Expiration": expiry})


def facts(instance_id):
    [(ec2, it)] = [(ec2, it) for ec2 in regions() for it in ec2.all_instances() if it.id == instance_id]
    nics = [nic for _, nic in sorted(it.nics.items())]
    identity = {
        "accountId": DEFAULT_ACCOUNT_ID,
        "region": ec2.region_name,
        "availabilityZone": nics[0].subnet.availability_zone,
        "instanceId": it.id,
        "instanceType": it.instance_type,
        "privateIp": nics[0].private_ip_address,
    }
    return {
        "dynamic/instance-identity/document": json.dumps(identity),
        "meta-data/instance-id": it.id,
        "meta-data/public-ipv4": nics[0].public_ip,
        "meta-data/network/interfaces/macs/": "\n".join(f"{nic.mac_address}/" for nic in nics),
        **{f"meta-data/network/interfaces/macs/{nic.mac_address}/vpc-id": nic.subnet.vpc_id for nic in nics},
    }


def answer(request, instance_id, path):
    if (request.method, path) == ("PUT", "api/token") and TTL in request.headers:
        tokens.add(token := secrets.token_urlsafe())
        return Response(token, headers={TTL: request.headers[TTL]})
    if request.headers.get("X-aws-ec2-metadata-token") not in tokens:
        return Response(status=401)
    role = role_of(instance_id)
    if role and path == ROLES:
        return Response(role.name)
    if role and path == ROLES + role.name:
        return Response(credentials(instance_id, role))
    text = facts(instance_id).get(path)
    return Response(text) if text else Response(status=404)
