"""Load balancers: moto gives them no addresses, and a name that a replacement would share."""
from dataclasses import dataclass

from addresses import next_public_ip
from moto.core.exceptions import RESTError
from moto.elbv2.models import ELBv2Backend, FakeLoadBalancer
from patch import patch


@dataclass
class Node:
    """A load balancer's presence in one subnet."""

    subnet: object
    address: str
    allocation_id: str | None
    public_ip: str | None

    def describe(self):
        addresses = [{"IpAddress": self.public_ip, "AllocationId": self.allocation_id}] if self.allocation_id else []
        zone = self.subnet.availability_zone
        return {"SubnetId": self.subnet.id, "ZoneName": zone, "LoadBalancerAddresses": addresses}


FakeLoadBalancer.nodes = ()
FakeLoadBalancer.availability_zones = property(lambda self: [node.describe() for node in self.nodes])


def nodes_of(backend):
    return [node for balancer in backend.load_balancers.values() for node in balancer.nodes]


def make_node(backend, scheme, mapping):
    ec2 = backend.ec2_backend
    subnet = ec2.get_subnet(mapping["SubnetId"])
    allocation_id, public_ip = mapping.get("AllocationId"), None
    if scheme == "internal":
        if allocation_id:
            raise RESTError("ValidationError", "An internal load balancer cannot have Elastic IPs")
    elif not any(gateway.vpc and gateway.vpc.id == subnet.vpc_id for gateway in ec2.internet_gateways.values()):
        raise RESTError("InvalidSubnet", f"VPC {subnet.vpc_id} has no internet gateway")
    elif allocation_id:
        [elastic] = ec2.address_by_allocation([allocation_id])
        if elastic.association_id or any(node.allocation_id == allocation_id for node in nodes_of(backend)):
            raise RESTError("ResourceInUse", "The allocation IDs are not available for use")
        public_ip = elastic.public_ip
    else:
        public_ip = next_public_ip()
    return Node(subnet, subnet.get_available_subnet_ip(None), allocation_id, public_ip)


def mappings_of(subnet_ids, mappings):
    return [{"SubnetId": subnet_id} for subnet_id in subnet_ids] + list(mappings or [])


@patch(ELBv2Backend)
def create_load_balancer(original, self, name, security_groups, subnet_ids, subnet_mappings=None, scheme=None, **rest):
    if any(balancer.name == name for balancer in self.load_balancers.values()):
        raise RESTError("DuplicateLoadBalancerName", f"A load balancer named '{name}' exists")
    scheme = scheme or "internet-facing"
    nodes = [make_node(self, scheme, mapping) for mapping in mappings_of(subnet_ids, subnet_mappings)]
    if len({node.subnet.availability_zone for node in nodes}) < len(nodes):
        raise RESTError("InvalidConfigurationRequest", "A load balancer can have only one subnet in each zone")
    balancer = original(self, name, security_groups, subnet_ids, subnet_mappings, scheme, **rest)
    balancer.nodes = nodes
    balancer.dns_name = f"{name}-{balancer.arn[-16:]}.elb.{self.region_name}.amazonaws.com"
    return balancer


@patch(ELBv2Backend)
def set_subnets(_, self, arn, subnets, subnet_mappings):
    [balancer] = self.describe_load_balancers([arn], None)
    wanted = {mapping["SubnetId"]: mapping for mapping in mappings_of(subnets, subnet_mappings)}
    for node in balancer.nodes:
        kept = wanted.pop(node.subnet.id, None)
        if kept is None or kept.get("AllocationId") != node.allocation_id:
            raise RESTError("ValidationError", "The subnets that a network load balancer has cannot be changed")
    balancer.nodes += [make_node(self, balancer.scheme, mapping) for mapping in wanted.values()]
    balancer.subnets = [node.subnet for node in balancer.nodes]
    return balancer.availability_zones


@patch(ELBv2Backend)
def delete_load_balancer(original, self, arn):
    if balancer := self.load_balancers.get(arn):
        if str(balancer.attrs["deletion_protection.enabled"]).lower() == "true":
            raise RESTError("OperationNotPermitted", f"Load balancer '{arn}' has deletion protection")
        for node in balancer.nodes:
            node.subnet.del_subnet_ip(node.address)
    original(self, arn)
