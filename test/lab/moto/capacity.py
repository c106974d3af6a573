"""`lab shortage`: EC2 has no instances of a type to give."""
from moto.ec2.exceptions import EC2ClientError
from moto.ec2.models.instances import InstanceBackend
from patch import patch

short = set()


def set_shortage(types):
    short.clear()
    short.update(types.split())


@patch(InstanceBackend)
def run_instances(original, self, *args, **kwargs):
    wanted = kwargs.get("instance_type")
    if wanted in short:
        error = EC2ClientError("InsufficientInstanceCapacity", f"We currently do not have sufficient {wanted} capacity.")
        # A server's error, which is why SDKs try again.
        error.code = 500
        raise error
    return original(self, *args, **kwargs)
