"""AWS refuses to delete what is in use, so a missing dependency in the program fails here too."""
from balancers import nodes_of
from moto.ec2.exceptions import DependencyViolationError, EC2ClientError
from moto.ec2.models import EC2Backend
from moto.elbv2.models import elbv2_backends
from patch import patch
from reading import classic_of


def elb(ec2):
    return elbv2_backends[ec2.account_id][ec2.region_name]


def occupants(ec2):
    return [*ec2.enis.values(), *nodes_of(elb(ec2)), *(node for it in classic_of(ec2) for node in it.nodes)]


@patch(EC2Backend)
def delete_subnet(original, self, subnet_id):
    if any(occupant.subnet.id == subnet_id for occupant in occupants(self)):
        raise DependencyViolationError(f"The subnet '{subnet_id}' has dependencies and cannot be deleted.")
    return original(self, subnet_id)


@patch(EC2Backend)
def _delete_security_group(original, self, vpc_id, group_id):
    others = [group for groups in self.groups.values() for group in groups.values() if group.id != group_id]
    used = {rule.source_group.get("GroupId") for group in others for rule in group.ingress_rules + group.egress_rules}
    used.update(group.id for interface in self.enis.values() for group in interface.group_set)
    balancers = [*elb(self).load_balancers.values(), *classic_of(self)]
    used.update(group for balancer in balancers for group in balancer.security_groups)
    if group_id in used:
        raise DependencyViolationError(f"resource {group_id} has a dependent object")
    original(self, vpc_id, group_id)


@patch(EC2Backend)
def detach_internet_gateway(original, self, internet_gateway_id, vpc_id):
    if any(occupant.public_ip and occupant.subnet.vpc_id == vpc_id for occupant in occupants(self)):
        raise DependencyViolationError(f"Network {vpc_id} has some mapped public address(es).")
    original(self, internet_gateway_id, vpc_id)


@patch(EC2Backend)
def release_address(original, self, address=None, allocation_id=None):
    if allocation_id and any(node.allocation_id == allocation_id for node in nodes_of(elb(self))):
        raise EC2ClientError("InvalidIPAddress.InUse", f"Address {allocation_id} is in use.")
    original(self, address, allocation_id)


@patch(EC2Backend)
def delete_nat_gateway(original, self, nat_gateway_id):
    # Its interface would otherwise keep the subnet in use for ever.
    gateway = original(self, nat_gateway_id)
    self.enis.pop(gateway._eni.id, None)
    return gateway
