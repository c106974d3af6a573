"""Addresses: moto hands out real public ones, malformed MACs, and private ones that AWS reserves."""
import ipaddress
import itertools

from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models import elastic_ip_addresses, elastic_network_interfaces
from moto.ec2.models.elastic_network_interfaces import NetworkInterface
from moto.ec2.models.subnets import Subnet
from moto.ec2.responses import nat_gateways
from patch import patch

# A range set aside for benchmarks, which belongs to nobody.
public = ipaddress.ip_network("198.18.0.0/16").hosts()


def next_public_ip():
    return str(next(public))


elastic_ip_addresses.random_ip = elastic_network_interfaces.random_public_ip = next_public_ip

serial = itertools.count(1)
elastic_network_interfaces.random_mac_address = lambda: "02:00:00:00:%02x:%02x" % divmod(next(serial), 256)


def usable(subnet):
    """AWS keeps the first four addresses of a subnet and the last."""
    return range(int(subnet.cidr.network_address) + 4, int(subnet.cidr.broadcast_address))


@patch(Subnet)
def get_available_subnet_ip(_, self, instance):
    # Going round the subnet keeps a new machine from always inheriting the address of the last one to go.
    addresses = usable(self)
    turns = self.__dict__.setdefault("turns", itertools.count())
    for turn in itertools.islice(turns, len(addresses)):
        address = str(ipaddress.ip_address(addresses[turn % len(addresses)]))
        if address not in self._subnet_ips:
            self._subnet_ips[address] = instance
            return address
    raise EC2ClientError("InsufficientFreeAddressesInSubnet", f"There are no free addresses in subnet '{self.id}'.")


@patch(Subnet)
def request_ip(original, self, ip, instance):
    if int(ipaddress.ip_address(ip)) not in usable(self):
        raise EC2ClientError("InvalidParameterValue", f"Address {ip} is reserved or outside the subnet's range.")
    if ip in self._subnet_ips:
        raise EC2ClientError("InvalidIPAddress.InUse", f"Address {ip} is in use.")
    original(self, ip, instance)


@patch(NetworkInterface)
def __init__(original, self, ec2_backend, subnet, private_ip_address, private_ip_addresses=None, *args, **kwargs):
    if not private_ip_address and not private_ip_addresses:
        subnet = ec2_backend.get_subnet(subnet) if isinstance(subnet, str) else subnet
        private_ip_address = subnet.get_available_subnet_ip(self)
    original(self, ec2_backend, subnet, private_ip_address, private_ip_addresses, *args, **kwargs)


# Without this, the provider reads no address from a NAT gateway.
nat_gateways.DESCRIBE_NAT_GATEWAYS_RESPONSE = nat_gateways.DESCRIBE_NAT_GATEWAYS_RESPONSE.replace(
    "<natGatewayId>", "<availabilityMode>zonal</availabilityMode><natGatewayId>"
)


def has_elastic_ip(interface):
    return any(address.eni is interface for address in interface.ec2_backend.addresses)


# A stop takes away an automatic public address, but not an Elastic IP.
@patch(NetworkInterface)
def stop(original, self):
    if not has_elastic_ip(self):
        original(self)


@patch(NetworkInterface)
def start(original, self):
    # A machine with several interfaces gets none back.
    if not self.public_ip and not (self.instance and len(self.instance.nics) > 1):
        original(self)
