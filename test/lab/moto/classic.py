"""Classic load balancers, which the cloud controller makes by default: moto gives them no addresses."""
from balancers import make_node
from moto.elb.models import ELBBackend
from moto.elbv2.models import elbv2_backends
from patch import patch


@patch(ELBBackend)
def create_load_balancer(original, self, name, zones, ports, scheme=None, subnets=None, security_groups=None):
    modern = elbv2_backends[self.account_id][self.region_name]
    nodes = [make_node(modern, scheme, {"SubnetId": subnet}) for subnet in subnets]
    balancer = original(self, name, zones, ports, scheme, subnets, security_groups)
    balancer.nodes = nodes
    balancer.availability_zones = [node.subnet.availability_zone for node in nodes]
    # As on AWS, it has a health check from the start.
    self.configure_health_check(name, 5, 10, 2, 30, f"TCP:{balancer.listeners[0].instance_port}")
    return balancer


@patch(ELBBackend)
def delete_load_balancer(original, self, name):
    for node in self.load_balancers[name].nodes if name in self.load_balancers else []:
        node.subnet.del_subnet_ip(node.address)
    original(self, name)
