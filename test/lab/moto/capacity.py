"""`lab shortage`: EC2 has no instances of a type to give."""
from moto.ec2.models.instances import InstanceBackend
from patch import patch
from werkzeug.exceptions import InternalServerError

short = set()


def set_shortage(types):
    short.clear()
    short.update(types.split())


@patch(InstanceBackend)
def run_instances(original, self, *args, **kwargs):
    wanted = kwargs.get("instance_type")
    if wanted in short:
        message = f"<Message>We currently do not have sufficient {wanted} capacity.</Message>"
        # Status 500, as on AWS. moto's own errors all have 400.
        error = f"<Error><Code>InsufficientInstanceCapacity</Code>{message}</Error>"
        raise InternalServerError(f"<Response><Errors>{error}</Errors></Response>")
    return original(self, *args, **kwargs)
